//! What frees the library's objects.

use std::alloc::{Layout, handle_alloc_error};
use std::ops::Deref;
use std::ptr::{self, NonNull};

use super::functions::*;
use super::types::{Context, Error, Program, Scope, Text};

/// A context with its one scope.
pub struct Session {
    context: NonNull<Context>,
    scope: NonNull<Scope>,
}

// SAFETY: the two belong to one thread at a time, and share nothing with anything else.
unsafe impl Send for Session {}

impl Session {
    /// Like Rust's own collections, it gives up if its first few kilobytes cannot be had.
    pub fn new() -> Self {
        Self::with_scope(|context| dx_scope_new(context))
            .unwrap_or_else(|_| handle_alloc_error(Layout::new::<Self>()))
    }

    pub fn try_clone(&self) -> Result<Self, Box<Error>> {
        Self::with_scope(|context| dx_scope_copy(context, self.read_scope()))
    }

    fn with_scope(
        make: impl FnOnce(&mut Context) -> Option<NonNull<Scope>>,
    ) -> Result<Self, Box<Error>> {
        let mut context =
            dx_context_new(None).unwrap_or_else(|| handle_alloc_error(Layout::new::<Self>()));
        // SAFETY: the context is new, and nothing else refers to it.
        let borrowed = unsafe { context.as_mut() };
        if let Some(scope) = make(borrowed) {
            return Ok(Self { context, scope });
        }
        let mut error = Box::<Error>::default();
        dx_take_error(borrowed, &mut error);
        // SAFETY: it has no scope, and is not used again.
        unsafe { dx_context_free(context.as_ptr()) };
        Err(error)
    }

    pub fn context(&mut self) -> &mut Context {
        // SAFETY: it lives until `self` is dropped, and `self` is borrowed as it is.
        unsafe { self.context.as_mut() }
    }

    pub fn read_context(&self) -> &Context {
        // SAFETY: as in `context`.
        unsafe { self.context.as_ref() }
    }

    pub fn scope(&mut self) -> &mut Scope {
        // SAFETY: as in `context`.
        unsafe { self.scope.as_mut() }
    }

    pub fn read_scope(&self) -> &Scope {
        // SAFETY: as in `context`.
        unsafe { self.scope.as_ref() }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: `self` owns both, and nothing borrows them now.
        unsafe {
            dx_scope_free(self.scope.as_ptr());
            dx_context_free(self.context.as_ptr());
        }
    }
}

pub struct OwnedProgram(NonNull<Program>);

// SAFETY: a program borrows nothing, and libc frees it on any thread.
unsafe impl Send for OwnedProgram {}
// SAFETY: a program never changes, and serves any number of threads at once.
unsafe impl Sync for OwnedProgram {}

impl OwnedProgram {
    /// On failure the error is in the scope's context.
    pub fn from_scope(scope: &mut Scope) -> Option<Self> {
        dx_compile(scope).map(Self)
    }

    pub fn from_text(text: &str, error: &mut Error) -> Option<Self> {
        dx_compile_text(Text::new(text), None, error).map(Self)
    }

    pub fn load(bytes: &[u8], error: &mut Error) -> Option<Self> {
        // SAFETY: the size is the slice's, and the loader verifies the bytes and keeps none.
        unsafe { dx_program_load(bytes.as_ptr().cast(), bytes.len(), None, error) }.map(Self)
    }

    pub fn save(&self, flags: u32) -> Vec<u8> {
        // SAFETY: with no capacity, nothing is written.
        let mut bytes = vec![0; unsafe { dx_program_save(self, flags, ptr::null_mut(), 0) }];
        // SAFETY: the capacity is the vector's length.
        unsafe { dx_program_save(self, flags, bytes.as_mut_ptr().cast(), bytes.len()) };
        bytes
    }
}

impl Deref for OwnedProgram {
    type Target = Program;

    #[inline]
    fn deref(&self) -> &Program {
        // SAFETY: it lives until `self` is dropped.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for OwnedProgram {
    fn drop(&mut self) {
        // SAFETY: `self` owns it, and nothing borrows it now.
        unsafe { dx_program_free(self.0.as_ptr()) }
    }
}
