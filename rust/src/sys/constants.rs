//! The library's enums, as numbers: a later one may give a value that is not here.

pub const MAX_RANK: usize = 64;
pub const MAX_MESSAGE: usize = 896;
pub const DYNAMIC: i64 = -1;
pub const SAVE_STRIPPED: u32 = 1;
pub const DEFAULT_ALIGNMENT: usize = 64;

c_constants! {
    Status = "dx_status" {
        DX_OK = 0,
        DX_MISS = 1,
        DX_ERROR_SYNTAX = 2,
        DX_ERROR_TYPE = 3,
        DX_ERROR_NAME = 4,
        DX_ERROR_ARGUMENT = 5,
        DX_ERROR_OVERFLOW = 7,
        DX_ERROR_DIVISION_BY_ZERO = 8,
        DX_ERROR_DOMAIN = 9,
        DX_ERROR_RANK = 10,
        DX_ERROR_AXIS = 11,
        DX_ERROR_SHAPE = 12,
        DX_ERROR_STRIDES = 13,
        DX_ERROR_REQUIREMENT = 14,
        DX_ERROR_CONTRADICTION = 15,
        DX_ERROR_UNDECIDED = 16,
        DX_ERROR_LIMIT = 17,
        DX_ERROR_MEMORY = 18,
        DX_ERROR_FORMAT = 19,
        DX_ERROR_VERSION = 20,
        DX_ERROR_UNSUPPORTED_RANK = 21,
        DX_ERROR_RANGE = 22,
        DX_ERROR_DYNAMIC = 23,
    }
    Type = "dx_type" {
        DX_TYPE_INTEGER = 1,
        DX_TYPE_FRACTION = 2,
        DX_TYPE_CONDITION = 3,
        DX_TYPE_LIST = 4,
    }
    Kind = "dx_kind" {
        DX_KIND_CONSTANT = 1,
        DX_KIND_BOOLEAN = 2,
        DX_KIND_SYMBOL = 3,
        DX_KIND_INPUT = 4,
        DX_KIND_TENSOR = 5,
        DX_KIND_DIM = 6,
        DX_KIND_RANK = 7,
        DX_KIND_NUMEL = 8,
        DX_KIND_ADD = 9,
        DX_KIND_SUB = 10,
        DX_KIND_MUL = 11,
        DX_KIND_FLOORDIV = 12,
        DX_KIND_MOD = 13,
        DX_KIND_CEILDIV = 14,
        DX_KIND_EXACTDIV = 15,
        DX_KIND_ALIGN = 16,
        DX_KIND_POW = 17,
        DX_KIND_MIN = 18,
        DX_KIND_MAX = 19,
        DX_KIND_EQ = 20,
        DX_KIND_NE = 21,
        DX_KIND_LT = 22,
        DX_KIND_LE = 23,
        DX_KIND_GT = 24,
        DX_KIND_GE = 25,
        DX_KIND_AND = 26,
        DX_KIND_OR = 27,
        DX_KIND_NOT = 28,
        DX_KIND_NEG = 29,
        DX_KIND_ABS = 30,
        DX_KIND_SELECT = 31,
        DX_KIND_LIST = 32,
        DX_KIND_STRIDES = 33,
        DX_KIND_HOLE = 34,
        DX_KIND_DIV = 35,
        DX_KIND_DIFFERENT_TRUTH = 41,
        DX_KIND_SHIFT_LEFT = 42,
        DX_KIND_SHIFT_RIGHT = 43,
        DX_KIND_BIT_AND = 44,
        DX_KIND_BIT_OR = 45,
        DX_KIND_BIT_XOR = 46,
        DX_KIND_GCD = 47,
        DX_KIND_LCM = 48,
        DX_KIND_ISQRT = 49,
        DX_KIND_FLOOR_LOG2 = 50,
        DX_KIND_CEIL_LOG2 = 51,
        DX_KIND_NEXT_POWER_OF_2 = 52,
        DX_KIND_FLOAT = 53,
        DX_KIND_WHOLE = 58,
        DX_KIND_LIST_EQ = 71,
    }
    Precision = "dx_precision" {
        DX_PRECISION_EXACT = 0,
    }
    GuardKind = "dx_guard_kind" {
        DX_GUARD_FACT = 1,
        DX_GUARD_REQUIREMENT = 2,
        DX_GUARD_DECISION = 3,
    }
    Truth = "dx_truth" {
        DX_TRUE = 1,
        DX_FALSE = 2,
        DX_DEPENDS = 3,
    }
    Direction = "dx_direction" {
        DX_DOWN = -1,
        DX_UP = 1,
    }
    Rule = "dx_layout_rule" {
        DX_LAYOUT_CONTIGUOUS = 1,
        DX_LAYOUT_FORTRAN_CONTIGUOUS = 2,
        DX_LAYOUT_STRICTLY_ROW_MAJOR = 3,
        DX_LAYOUT_PITCHED = 4,
        DX_LAYOUT_MERGEABLE = 5,
    }
}
