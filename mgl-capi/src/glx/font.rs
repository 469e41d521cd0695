//! `glXUseXFont`: an X font's glyphs as display lists of bitmaps (GLX 1.4 §3.3.11).

use super::*;
use crate::generated::{glBitmap, glEndList, glNewList, glPixelStorei, glPopClientAttrib, glPushClientAttrib};
use mgl_core::gl;
use std::ffi::c_ulong;

#[unsafe(no_mangle)]
pub extern "C" fn glXUseXFont(font: c_ulong, first: i32, count: i32, first_list: i32) {
    call(glXGetCurrentDisplay(), |server| {
        let Connection { xlib, display } = server.connection;
        // SAFETY: the connection is open, the font is freed after its last use, and each bitmap has its size.
        unsafe {
            let metrics = (xlib.XQueryFont)(display, font);
            ensure(!metrics.is_null(), Error::X(xlib::BadFont))?;
            glPushClientAttrib(gl::CLIENT_PIXEL_STORE_BIT);
            for name in [gl::UNPACK_LSB_FIRST, gl::UNPACK_ROW_LENGTH, gl::UNPACK_SKIP_ROWS, gl::UNPACK_SKIP_PIXELS] {
                glPixelStorei(name, 0);
            }
            glPixelStorei(gl::UNPACK_ALIGNMENT, 1);
            for index in 0..count {
                let [byte1, byte2] = (first.wrapping_add(index) as u16).to_be_bytes();
                let glyph = xlib::XChar2b { byte1, byte2 };
                let mut extent: xlib::XCharStruct = std::mem::zeroed();
                (xlib.XTextExtents16)(metrics, &glyph, 1, &mut 0, &mut 0, &mut 0, &mut extent);
                let [left, right, ascent, descent] =
                    [extent.lbearing, extent.rbearing, extent.ascent, extent.descent].map(i32::from);
                let size = [(right - left).max(0), (ascent + descent).max(0)];
                let bits = rasterise(server.connection, font, glyph, size, [-left, ascent]);
                glNewList(first_list.wrapping_add(index) as u32, gl::COMPILE);
                glBitmap(size[0], size[1], -left as f32, descent as f32, extent.width.into(), 0.0, bits.as_ptr());
                glEndList();
            }
            glPopClientAttrib();
            (xlib.XFreeFontInfo)(std::ptr::null_mut(), metrics, 1);
        }
        Ok(())
    });
}

/// Has the server draw a glyph, and gives its rows from the bottom up, each a whole number of bytes.
fn rasterise(connection: Connection, font: c_ulong, glyph: xlib::XChar2b, size: [i32; 2], origin: [i32; 2]) -> Vec<u8> {
    let (Connection { xlib, display }, [width, height]) = (connection, size.map(i32::unsigned_abs));
    let stride = width.div_ceil(8) as usize;
    let mut bits = vec![0; stride * height as usize];
    if bits.is_empty() {
        return bits;
    }
    // SAFETY: the connection is open, and each resource is freed after its last use.
    unsafe {
        let pixmap = (xlib.XCreatePixmap)(display, (xlib.XDefaultRootWindow)(display), width, height, 1);
        let pen = (xlib.XCreateGC)(display, pixmap, 0, std::ptr::null_mut());
        (xlib.XFillRectangle)(display, pixmap, pen, 0, 0, width, height);
        (xlib.XSetForeground)(display, pen, 1);
        (xlib.XSetFont)(display, pen, font);
        (xlib.XDrawString16)(display, pixmap, pen, origin[0], origin[1], &glyph, 1);
        let image = (xlib.XGetImage)(display, pixmap, 0, 0, width, height, 1, xlib::XYPixmap);
        if !image.is_null() {
            for (y, row) in bits.chunks_mut(stride).rev().enumerate() {
                for x in (0..size[0]).filter(|x| (xlib.XGetPixel)(image, *x, y as i32) != 0) {
                    row[x as usize / 8] |= 0x80 >> (x % 8);
                }
            }
            (xlib.XDestroyImage)(image);
        }
        (xlib.XFreeGC)(display, pen);
        (xlib.XFreePixmap)(display, pixmap);
    }
    bits
}
