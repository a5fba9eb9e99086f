//! What must not allocate, counted on this thread.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use dimexpr::{Dim, Program, Result, Scope};

thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: likewise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_of(work: impl FnOnce() -> Result<()>) -> Result<usize> {
    let before = COUNT.get();
    work()?;
    Ok(COUNT.get() - before)
}

#[test]
fn running_and_evaluating_allocate_nothing() -> Result<()> {
    let program = Program::compile("input x: [b, n]\nguard b > 1\noutput y = [n, b]")?;
    let (half, mut work) = (Dim::input(0, 0) * Dim::input(0, 1) / 2, program.work());

    let count = allocations_of(|| {
        assert_eq!(program.run(&[&[2, 3]], &[], &mut work)?.shape(0)?, [3, 2]);
        assert!(!program.accepts(&[&[1, 3]], &[], &mut work)?);
        assert_eq!(half.eval(&[&[3, 4]])?, 6);
        Ok(())
    })?;
    assert_eq!(count, 0);
    Ok(())
}

/// Without the scope's memory of what has crossed, each answer would be read anew.
#[test]
fn asking_about_each_link_of_a_chain_is_linear() -> Result<()> {
    let cost_of = |length| {
        let (mut scope, mut size) = (Scope::new(), Dim::symbol("n"));
        allocations_of(|| {
            (0..length).try_for_each(|_| {
                size = -(&size / Dim::symbol("k"));
                scope.mapped(&size).map(drop)
            })
        })
    };
    assert!(cost_of(1000)? < 3 * cost_of(500)?);
    Ok(())
}
