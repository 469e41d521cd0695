//! Pictures of the examples' size, from files and from screens.

use std::process::Command;

use mgl_examples::SIZE;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

/// Colours, with the top row first.
pub struct Picture(Vec<[u8; 3]>);

impl Picture {
    /// What an example saves.
    pub fn saved_by(example: &mut Command) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert!(example.arg("--png").arg(file.path()).status().unwrap().success(), "{example:?}");
        Self::decode(&std::fs::read(file.path()).unwrap())
    }

    pub fn decode(png: &[u8]) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
        assert_eq!(reader.info().size(), SIZE.into());
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let channels = reader.next_frame(&mut bytes).unwrap().color_type.samples();
        Self(bytes.chunks(channels).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect())
    }

    /// The top left of an X screen.
    pub fn of_screen(x11: &impl x11rb::connection::Connection) -> Self {
        let [width, height] = SIZE.map(|length| length as u16);
        let image = x11.get_image(ImageFormat::Z_PIXMAP, x11.setup().roots[0].root, 0, 0, width, height, !0);
        Self(image.unwrap().reply().unwrap().data.chunks(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect())
    }

    /// The colour at a column and a row.
    pub fn at(&self, x: u32, y: u32) -> [u8; 3] {
        self.0[(y * SIZE[0] + x) as usize]
    }

    /// Whether the two are the same within rounding, but for a few pixels at edges.
    pub fn is_like(&self, other: &Self) -> bool {
        let channels = self.0.as_flattened().iter().zip(other.0.as_flattened());
        500 * channels.filter(|(a, b)| a.abs_diff(**b) > 3).count() < 3 * self.0.len()
    }
}
