//! Constants that are evaluated at their first use and not by the compiler, so that guards work in them.

use crate::layout::CONSTANTS;
use crate::libc::_exit;
use crate::memory::mode;
use core::ffi::{c_int, c_void};
use core::fmt;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};

unsafe extern "C" {
    fn posix_memalign(block: *mut *mut c_void, alignment: usize, length: usize) -> c_int;
}

/// It takes the place of a constant's own type, so a use that has not been rewritten does not compile.
/// rustc's error then shows the slot.
pub struct Late<T, const SLOT: u32> {
    pub evaluate: fn() -> T,
    /// It gives a static that no other constant has.
    pub cache: fn() -> &'static Cache,
}

pub struct Cache(AtomicPtr<()>);

/// A field of it is a place that needs nothing written before the constant's name.
#[repr(transparent)]
pub struct Place<T>(pub T);

impl Cache {
    pub const fn empty() -> Cache {
        Cache(AtomicPtr::new(null_mut()))
    }
}

impl<T: 'static, const SLOT: u32> Late<T, SLOT> {
    pub fn __place(&self) -> &'static Place<T> {
        let cache = &(self.cache)().0;
        if cache.load(Ordering::Acquire).is_null() {
            let made = core::ptr::from_ref(leak((self.evaluate)())).cast_mut();
            // Of two threads, one makes its value in vain.
            let _ = cache.compare_exchange(
                null_mut(),
                made.cast(),
                Ordering::AcqRel,
                Ordering::Acquire,
            );
        }
        // SAFETY: only this constant writes its cache, with a `T` that is never freed.
        unsafe { &*cache.load(Ordering::Acquire).cast() }
    }

    pub fn __value(&self) -> T {
        // SAFETY: each use of a `const` is a copy of its bits, and the original is never dropped.
        unsafe { core::ptr::read(&self.__place().0) }
    }
}

/// A name inside a format string cannot be rewritten.
macro_rules! formats {
    ($($format:ident)*) => {$(
        impl<T: fmt::$format + 'static, const SLOT: u32> fmt::$format for Late<T, SLOT> {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                self.__place().0.fmt(out)
            }
        }
    )*};
}
formats!(Display Debug LowerHex UpperHex Binary Octal LowerExp UpperExp);

/// The project's own allocator sees nothing of it, as it sees nothing of a constant.
pub fn leak<T>(value: T) -> &'static T {
    let mut block = null_mut();
    let alignment = align_of::<T>().max(size_of::<usize>());
    // SAFETY: the alignment is one that the call takes, and a block that it gives has room for a `T`.
    unsafe {
        if posix_memalign(&mut block, alignment, size_of::<T>().max(1)) != 0 {
            _exit(86);
        }
        block.cast::<T>().write(value);
        &*block.cast()
    }
}

/// What a constant's value borrows lives for ever.
#[macro_export]
macro_rules! extended {
    (& $value:expr) => {
        $crate::late::leak($value)
    };
}

/// The compiler would have evaluated the constant even if no test uses it. The section says when.
#[macro_export]
macro_rules! evaluated {
    ($section:literal, $constant:expr) => {
        #[used]
        #[link_section = $section]
        static __EVALUATE: extern "C-unwind" fn() = {
            extern "C-unwind" fn __evaluate() {
                if $crate::late::evaluates_all() {
                    $constant.__place();
                }
            }
            __evaluate
        };
    };
}

pub fn evaluates_all() -> bool {
    mode() & CONSTANTS != 0
}

#[used]
#[unsafe(link_section = ".init_array.00101")]
static END: extern "C" fn() = {
    extern "C" fn end() {
        if evaluates_all() {
            _exit(0);
        }
    }
    end
};
