//! The shared tree inside every expression, with the same nodes as the C library's graph.
//!
//! A tree may be very deep, or unfold to exponentially many nodes. So only a *small* one is walked
//! by recursion, and the others with a stack and a table of the nodes that were met.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::mem;
use std::sync::Arc;

use crate::sys::{self, Kind};

#[derive(Clone)]
pub enum Tree {
    /// A constant, a truth value, an input's index, a tensor's id, a float's bits or a hole.
    Leaf(Kind, i64),
    Node(Arc<Node>),
}

pub struct Node {
    pub kind: Kind,
    /// It is a fraction or a float. Only text makes those, and no `Dim` is one.
    is_inexact: bool,
    /// The levels below it, and the nodes that it unfolds to. Both saturate.
    depth: u8,
    size: u16,
    hash: u64,
    pub payload: Payload,
}

pub enum Payload {
    Name(Box<str>),
    One([Tree; 1]),
    Two([Tree; 2]),
    Many(Box<[Tree]>),
}

/// The most nodes that a small tree unfolds to.
const SMALL: u16 = 128;

fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ (product >> 32)
}

impl Payload {
    #[inline]
    fn operands(&self) -> &[Tree] {
        match self {
            Payload::Name(_) => &[],
            Payload::One(operands) => operands,
            Payload::Two(operands) => operands,
            Payload::Many(operands) => operands,
        }
    }

    fn move_operands_to(&mut self, trees: &mut Vec<Tree>) {
        match mem::replace(self, Payload::Many(Box::default())) {
            Payload::Name(_) => {}
            Payload::One(operands) => trees.extend(operands),
            Payload::Two(operands) => trees.extend(operands),
            Payload::Many(operands) => trees.extend(operands),
        }
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if u16::from(self.depth) <= SMALL {
            return;
        }
        let mut pending = Vec::new();
        self.payload.move_operands_to(&mut pending);
        while let Some(tree) = pending.pop() {
            let Tree::Node(node) = tree else { continue };
            if let Some(mut unshared) = Arc::into_inner(node) {
                unshared.payload.move_operands_to(&mut pending);
            }
        }
    }
}

impl Tree {
    /// Inlined, it is compiled for each payload, and building a node is a few instructions.
    #[inline(always)]
    fn new(kind: Kind, is_inexact: bool, payload: Payload) -> Self {
        let (mut depth, mut size, mut hash) = (0, 1_u16, mix(0, kind.0 as u64));

        if let Payload::Name(name) = &payload {
            hash = name.bytes().map(u64::from).fold(hash, mix);
        }
        for operand in payload.operands() {
            depth = operand.depth().saturating_add(1).max(depth);
            size = size.saturating_add(operand.size());
            hash = mix(hash, operand.structural_hash());
        }
        Self::Node(Arc::new(Node { kind, is_inexact, depth, size, hash, payload }))
    }

    #[inline]
    pub fn constant(value: i64) -> Self {
        Self::Leaf(sys::DX_KIND_CONSTANT, value)
    }

    pub fn symbol(name: Box<str>) -> Self {
        Self::new(sys::DX_KIND_SYMBOL, false, Payload::Name(name))
    }

    pub fn unary(kind: Kind, a: Self) -> Self {
        Self::new(kind, false, Payload::One([a]))
    }

    pub fn binary(kind: Kind, a: Self, b: Self) -> Self {
        Self::new(kind, false, Payload::Two([a, b]))
    }

    pub fn operator(
        kind: Kind,
        is_inexact: bool,
        mut operands: impl ExactSizeIterator<Item = Self>,
    ) -> Self {
        let count = operands.len();
        let mut next = || operands.next().expect("the iterator has that many");
        let payload = match count {
            1 => Payload::One([next()]),
            2 => Payload::Two([next(), next()]),
            _ => Payload::Many(operands.collect()),
        };
        Self::new(kind, is_inexact, payload)
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Leaf(kind, _) => *kind,
            Self::Node(node) => node.kind,
        }
    }

    pub fn operands(&self) -> &[Tree] {
        match self {
            Self::Leaf(..) => &[],
            Self::Node(node) => node.payload.operands(),
        }
    }

    pub fn name(&self) -> Option<&str> {
        let Self::Node(node) = self else { return None };
        if let Payload::Name(name) = &node.payload { Some(name) } else { None }
    }

    pub fn is_inexact(&self) -> bool {
        match self {
            Self::Leaf(kind, _) => *kind == sys::DX_KIND_FLOAT,
            Self::Node(node) => node.is_inexact,
        }
    }

    #[inline]
    fn depth(&self) -> u8 {
        if let Self::Node(node) = self { node.depth } else { 0 }
    }

    #[inline]
    fn size(&self) -> u16 {
        if let Self::Node(node) = self { node.size } else { 1 }
    }

    /// Whether it is shallow, and its shared nodes are few enough to be repeated.
    #[inline]
    pub fn can_be_unfolded(&self) -> bool {
        u16::from(self.depth()) <= SMALL && self.size() <= 4096
    }

    /// What a table knows it by, unless it is small. That holds for as long as the node lives.
    pub fn address_if_large(&self) -> Option<usize> {
        match self {
            Self::Node(node) if node.size > SMALL => Some(Arc::as_ptr(node).addr()),
            _ => None,
        }
    }

    #[inline]
    fn structural_hash(&self) -> u64 {
        match self {
            Self::Leaf(kind, value) => mix(kind.0 as u64, *value as u64),
            Self::Node(node) => node.hash,
        }
    }
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        let (mut pending, mut met) = (Vec::new(), HashSet::new());
        let mut next = Some((self, other));

        while let Some((a, b)) = next {
            match (a, b) {
                (Self::Leaf(kind, value), Self::Leaf(its_kind, its_value))
                    if (kind, value) == (its_kind, its_value) => {}
                (Self::Node(x), Self::Node(y)) if Arc::ptr_eq(x, y) => {}
                (Self::Node(x), Self::Node(y))
                    if (x.hash, x.kind, a.name()) == (y.hash, y.kind, b.name())
                        && a.operands().len() == b.operands().len() =>
                {
                    let addresses = a.address_if_large().zip(b.address_if_large());
                    if addresses.is_none_or(|pair| met.insert(pair)) {
                        pending.extend(a.operands().iter().zip(b.operands()));
                    }
                }
                _ => return false,
            }
            next = pending.pop();
        }
        true
    }
}

impl Eq for Tree {}

impl Hash for Tree {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.structural_hash());
    }
}
