//! Trees into the C library's graph, and back.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::expression::{Expr, Expression};
use crate::sys::{self, Handle, Kind, Session, Text};
use crate::tree::Tree;

/// A context and scope, which remember the large trees that have crossed. A question on the next
/// link of a long chain then costs what that link does.
pub struct Bridge {
    pub session: Session,
    /// By the address of a tree, which is kept so that no other takes its address.
    handles: HashMap<usize, (Handle, Tree)>,
    /// By the number of a node.
    trees: HashMap<u64, Tree>,
}

enum Step {
    Enter(Handle),
    Join(Handle, Kind, usize),
}

impl Bridge {
    pub fn new() -> Self {
        Self::on(Session::new())
    }

    pub fn on(session: Session) -> Self {
        Self { session, handles: HashMap::new(), trees: HashMap::new() }
    }

    /// Takes the error of the calls since the last check. After a failure the others do nothing,
    /// so a run of calls needs only this.
    pub fn check(&mut self) -> Result<()> {
        Error::unless_ok(|error| sys::dx_take_error(self.session.context(), error))
    }

    pub fn send<T: Expression>(&mut self, e: &T) -> Handle {
        let root = e.tree();
        let mut pending = Vec::from_iter(self.unsent_address(root).map(|address| (root, address)));

        while let Some(&(tree, address)) = pending.last() {
            let unsent = |operand| Some((operand, self.unsent_address(operand)?));
            // A list that is too long is refused for that, without a look at each element.
            if let Some(operand) = tree.operands().iter().take(sys::MAX_RANK).find_map(unsent) {
                pending.push(operand);
                continue;
            }
            let handle = self.build(tree);
            if !handle.is_valid() {
                return handle;
            }
            self.handles.insert(address, (handle, tree.clone()));
            self.trees.insert(handle.node, tree.clone());
            pending.pop();
        }
        self.handle_of(root)
    }

    pub fn send_all(&mut self, expressions: &[impl Expression]) -> Vec<Handle> {
        expressions.iter().map(|e| self.send(e)).collect()
    }

    fn unsent_address(&self, tree: &Tree) -> Option<usize> {
        tree.address_if_large().filter(|address| !self.handles.contains_key(address))
    }

    /// Of a tree that is small, or was sent.
    fn handle_of(&mut self, tree: &Tree) -> Handle {
        match tree.address_if_large() {
            Some(address) => self.handles.get(&address).map_or(Handle::default(), |sent| sent.0),
            None => self.build(tree),
        }
    }

    fn build(&mut self, tree: &Tree) -> Handle {
        if let Tree::Leaf(kind, value) = *tree {
            return build_leaf(self.session.context(), kind, value);
        }
        if let Some(name) = tree.name() {
            return sys::dx_symbol(self.session.context(), Text::new(name));
        }
        let handles: &[Handle] = match tree.operands() {
            [a, b] => &[self.handle_of(a), self.handle_of(b)],
            all => &all.iter().map(|operand| self.handle_of(operand)).collect::<Vec<_>>(),
        };
        sys::build(self.session.context(), tree.kind(), handles)
    }

    /// The result of a run of calls, or their error.
    pub fn receive<T: Expression>(&mut self, handle: Handle) -> Result<T> {
        self.check()?;
        let value_type = sys::dx_type_of(self.session.context(), handle);
        T::from_expr(Expr::new(self.read(handle), value_type))
    }

    pub fn receive_all<T: Expression>(&mut self, handles: &[Handle]) -> Result<Vec<T>> {
        self.check()?;
        handles.iter().map(|&handle| self.receive(handle)).collect()
    }

    pub fn receive_if_valid<T: Expression>(&mut self, handle: Handle) -> Result<Option<T>> {
        self.check()?;
        handle.is_valid().then(|| self.receive(handle)).transpose()
    }

    fn read(&mut self, root: Handle) -> Tree {
        let cx = self.session.context();
        let (mut pending, mut finished) = (Vec::with_capacity(16), Vec::with_capacity(16));

        pending.push(Step::Enter(root));
        while let Some(step) = pending.pop() {
            match step {
                Step::Enter(handle) => {
                    let (kind, count) =
                        (sys::dx_kind_of(cx, handle), sys::dx_operand_count(cx, handle));
                    if count == 0 {
                        finished.push(read_leaf(cx, kind, handle));
                    } else if let Some(tree) = self.trees.get(&handle.node) {
                        finished.push(tree.clone());
                    } else {
                        pending.push(Step::Join(handle, kind, count));
                        pending.extend(
                            (0..count).rev().map(|i| Step::Enter(sys::dx_operand(cx, handle, i))),
                        );
                    }
                }
                Step::Join(handle, kind, count) => {
                    let is_inexact = sys::dx_type_of(cx, handle) == sys::DX_TYPE_FRACTION
                        || sys::dx_precision_of(cx, handle) != sys::DX_PRECISION_EXACT;
                    let first = finished.len() - count;
                    if matches!(kind, sys::DX_KIND_LIST | sys::DX_KIND_STRIDES) {
                        finished[first..].iter_mut().for_each(restore_exact_quotient);
                    }
                    let tree = Tree::operator(kind, is_inexact, finished.drain(first..));
                    if let Some(address) = tree.address_if_large() {
                        self.handles.insert(address, (handle, tree.clone()));
                        self.trees.insert(handle.node, tree.clone());
                    }
                    finished.push(tree);
                }
            }
        }
        finished.pop().expect("the root is finished last")
    }
}

/// A list prints `exactdiv(a, b)` as `a / b`, which means the same there but parses as a fraction.
fn restore_exact_quotient(element: &mut Tree) {
    match (element.kind(), element.operands()) {
        (sys::DX_KIND_DIV, [a, b]) if !a.is_inexact() && !b.is_inexact() => {
            *element = Tree::binary(sys::DX_KIND_EXACTDIV, a.clone(), b.clone());
        }
        _ => {}
    }
}

fn build_leaf(cx: &mut sys::Context, kind: Kind, value: i64) -> Handle {
    match kind {
        sys::DX_KIND_CONSTANT => sys::dx_constant(cx, value),
        sys::DX_KIND_BOOLEAN => sys::dx_boolean(cx, value != 0),
        sys::DX_KIND_INPUT => sys::dx_input(cx, value as usize),
        sys::DX_KIND_TENSOR => sys::dx_tensor(cx, value as u64),
        sys::DX_KIND_FLOAT => sys::dx_float_constant(cx, f64::from_bits(value as u64)),
        _ => sys::dx_hole(cx),
    }
}

fn read_leaf(cx: &mut sys::Context, kind: Kind, handle: Handle) -> Tree {
    let (mut constant, mut id, mut float, mut name) = (0, 0, 0.0, Text::default());

    match kind {
        sys::DX_KIND_CONSTANT | sys::DX_KIND_BOOLEAN => {
            sys::dx_get_constant(cx, handle, &mut constant);
            Tree::Leaf(kind, constant)
        }
        sys::DX_KIND_SYMBOL => {
            sys::dx_get_name(cx, handle, &mut name);
            Tree::symbol(name.to_lossy_string().into())
        }
        sys::DX_KIND_INPUT | sys::DX_KIND_TENSOR => {
            sys::dx_get_id(cx, handle, &mut id);
            Tree::Leaf(kind, id as i64)
        }
        sys::DX_KIND_FLOAT => {
            sys::dx_get_float(cx, handle, &mut float);
            Tree::Leaf(kind, float.to_bits() as i64)
        }
        sys::DX_KIND_HOLE => Tree::Leaf(kind, 0),
        _empty_list => Tree::operator(kind, false, [].into_iter()),
    }
}
