//! Each of these macros declares part of the C API. For the tests it also defines `claims`: C
//! conditions that hold if the headers declare the same.

macro_rules! c_constants {
    ($($type:ident = $c_type:literal { $($name:ident = $value:expr,)* })*) => {
        $(
            #[repr(transparent)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct $type(pub std::ffi::c_int);
            $(pub const $name: $type = $type($value);)*
            c_name!($type, $c_type);
        )*

        #[cfg(all(test, unix))]
        pub(super) fn claims() -> Vec<String> {
            vec![$(
                format!("sizeof({}) == {}", $c_type, size_of::<$type>()),
                $(format!("{} == {}", stringify!($name), $name.0),)*
            )*]
        }
    };
}

macro_rules! c_structs {
    ($(
        $(#[$attribute:meta])*
        struct $type:ident $(<$life:lifetime>)? = $c_type:literal {
            $($visibility:vis $field:ident: $field_type:ty,)*
        }
    )*) => {
        $(
            $(#[$attribute])*
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub struct $type $(<$life>)? {
                $($visibility $field: $field_type,)*
                $(borrowed: std::marker::PhantomData<&$life ()>,)?
            }

            impl $(<$life>)? Default for $type $(<$life>)? {
                fn default() -> Self {
                    // SAFETY: the fields are numbers, flags and raw pointers beside their counts.
                    unsafe { std::mem::zeroed() }
                }
            }

            c_name!($type $(<$life>)?, $c_type);
        )*

        #[cfg(all(test, unix))]
        #[allow(clippy::extra_unused_lifetimes)]
        pub(super) fn claims<'a>() -> Vec<String> {
            use super::headers_test::{CType, field_claim};
            vec![$(
                format!("sizeof({}) == {}", $c_type, size_of::<$type>()),
                $(field_claim(
                    $c_type,
                    stringify!($field),
                    &<$field_type>::c_name(),
                    std::mem::offset_of!($type, $field),
                ),)*
            )*]
        }
    };
}

macro_rules! c_functions {
    ($(
        $visibility:vis $safety:ident fn $name:ident $(<$life:lifetime>)?
            ($($parameter:ident: $type:ty),*) $(-> $result:ty)?;
    )*) => {
        unsafe extern "C" {$(
            $visibility $safety fn $name $(<$life>)? ($($parameter: $type),*) $(-> $result)?;
        )*}

        #[cfg(all(test, unix))]
        #[allow(clippy::extra_unused_lifetimes, unused_parens)]
        pub(super) fn claims<'a>() -> Vec<String> {
            use super::headers_test::{CType, function_claim};
            vec![$(function_claim(
                stringify!($name),
                &[$(<$type>::c_name()),*],
                &<($($result)?)>::c_name(),
            ),)*]
        }
    };
}

macro_rules! c_name {
    ($type:ident $(<$life:lifetime>)?, $c_type:literal) => {
        #[cfg(all(test, unix))]
        impl $(<$life>)? super::headers_test::CType for $type $(<$life>)? {
            fn c_name() -> String {
                $c_type.to_owned()
            }
        }
    };
}
