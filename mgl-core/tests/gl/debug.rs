//! The debug output.

use std::sync::mpsc;

use mgl_core::prelude::*;

use crate::harness::*;

#[test]
fn a_group_undoes_its_message_controls() {
    on_both(|gl| {
        let (sender, received) = mpsc::channel();
        gl.enable(Capability::DebugOutput)?;
        gl.debug_message_callback(Some(Box::new(move |message| sender.send(message.text.clone()).unwrap())));
        let say = |gl: &mut Context, text| {
            gl.debug_message_insert(DebugSource::Application, DebugType::Marker, 1, DebugSeverity::High, text)
        };
        gl.push_debug_group(DebugSource::Application, 2, "group")?;
        gl.debug_message_control(None, Some(DebugType::Marker), None, &[], false)?;
        say(gl, "inside")?;
        gl.pop_debug_group()?;
        say(gl, "outside")?;
        assert_eq!(received.try_iter().collect::<Vec<_>>(), ["group", "group", "outside"]);
        assert_eq!(error_of(gl.pop_debug_group()), ErrorCode::StackUnderflow);
        Ok(())
    });
}

#[test]
fn a_draw_with_no_program_says_so() {
    on_both(|gl| {
        gl.enable(Capability::DebugOutput)?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert!(
            matches!(gl.get_debug_message_log(9, None).as_slice(), [message] if message.text.contains("no program"))
        );
        Ok(())
    });
}
