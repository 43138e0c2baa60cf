//! Tensors as `layers.py` passes them.

use std::slice;

/// The sizes of a convolution.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Shape {
    pub boards: usize,
    pub height: usize,
    pub width: usize,
    pub inputs: usize,
    pub outputs: usize,
    /// Of the kernel.
    pub side: usize,
}

/// A tensor's memory. One that is absent has no bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Array {
    start: *mut u8,
    bytes: usize,
}

impl Array {
    /// # Safety
    /// The memory is valid, aligned for `T`, and not written while the slice lives.
    pub unsafe fn read<'a, T>(self) -> &'a [T] {
        let length = self.bytes / size_of::<T>();
        // SAFETY: by the caller's promise.
        if length == 0 { &[] } else { unsafe { slice::from_raw_parts(self.start.cast(), length) } }
    }

    /// # Safety
    /// The memory is valid, aligned for `T`, and not otherwise used while the slice lives.
    pub unsafe fn write<'a, T>(self) -> &'a mut [T] {
        let length = self.bytes / size_of::<T>();
        // SAFETY: by the caller's promise.
        if length == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(self.start.cast(), length) } }
    }
}
