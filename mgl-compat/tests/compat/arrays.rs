use super::*;

const COLUMN: [i16; 8] = [0, 0, 4, 0, 4, 16, 0, 16];

#[test]
fn an_interleaved_layout_sets_its_arrays_and_an_element_makes_a_vertex() {
    check(|gl| {
        let green = f32::from_ne_bytes([0, 255, 0, 255]);
        let vertices: Vec<_> = COLUMN.chunks(2).flat_map(|at| [green, at[0].into(), at[1].into()]).collect();
        bind_data(gl, BufferTarget::Array, &vertices)?;
        gl.set_client_state(ClientArray::Normal, true)?;
        gl.interleaved_arrays(InterleavedFormat::C4UbV2F, 0, 0)?;
        assert!(!gl.is_client_state(ClientArray::Normal));
        assert_eq!(gl.get(gl::COLOR_ARRAY_STRIDE)?.integer(), 12);
        gl.draw(Primitive::Quads, ArrayDraw::Arrays(0..4))?;

        gl.translate([8.0, 0.0, 0.0])?;
        gl.core()?.enable(Capability::PrimitiveRestart)?;
        gl.core()?.primitive_restart_index(9);
        gl.begin(Primitive::Quads)?;
        [0, 9, 0, 1, 2, 3].into_iter().try_for_each(|index| gl.array_element(index))?;
        gl.end()?;
        expect_columns(gl, &[GREEN, CLEAR, GREEN])
    });
}

#[test]
fn a_list_keeps_the_values_of_every_type_of_array() {
    let halves = [0x3800u16, 0, 0x3c00, 0x3c00];
    let cases: [(AttribType, u32, &[u8]); 7] = [
        (AttribType::U8, 4, &[128, 0, 255, 255]),
        (AttribType::U8, AttribFormat::BGRA, &[255, 0, 128, 255]),
        (AttribType::I8, 3, &[64, 0, 127]),
        (AttribType::I16, 3, bytemuck::cast_slice(&[16384i16, -5, 32767])),
        (AttribType::F16, 4, bytemuck::cast_slice(&halves)),
        (AttribType::F32, 3, bytemuck::cast_slice(&[0.5f32, 0.0, 1.0])),
        (AttribType::F64, 4, bytemuck::cast_slice(&[0.5f64, 0.0, 1.0, 1.0])),
    ];
    check(|gl| {
        array(gl, ClientArray::Vertex, 2, AttribType::I16, &COLUMN)?;
        for (ty, size, bytes) in cases {
            array(gl, ClientArray::Color, size, ty, &bytes.repeat(4))?;
            list(gl, 1, |gl| gl.draw(Primitive::Quads, ArrayDraw::Arrays(0..4)))?;
            gl.clear_buffers(BufferMask::all(), false)?;
            gl.call_list(1)?;
            expect_columns(gl, &[[0.5, 0.0, 1.0, 1.0], CLEAR])?;
        }
        Ok(())
    });
}

#[test]
fn a_list_follows_restarts_and_the_base_vertex() {
    check(|gl| {
        array(gl, ClientArray::Vertex, 2, AttribType::I16, &[COLUMN, COLUMN, [8, 0, 12, 0, 12, 16, 8, 16]])?;
        bind_data(gl, BufferTarget::ElementArray, &[0u8, 1, 2, 3, 255, 4, 5, 6, 7])?;
        gl.core()?.enable(Capability::PrimitiveRestartFixedIndex)?;
        let elements = ArrayDraw::Elements { count: 9, ty: IndexType::U8, offset: 0, base_vertex: 4 };
        list(gl, 1, |gl| gl.draw(Primitive::TriangleFan, elements))?;
        gl.call_list(1)?;
        expect_columns(gl, &[WHITE, CLEAR, WHITE, CLEAR])
    });
}

#[test]
fn edge_flags_apply_to_instances_and_keep_their_vertex_numbers() {
    check(|gl| {
        let source = "#version 150 compatibility
            void main() {
                gl_Position = gl_ProjectionMatrix * vec4(2.5 + 4 * gl_VertexID, 2.5 + 4 * gl_InstanceID, 0, 1);
                gl_Position.y += gl_VertexID == 1 ? 1 : 0;
                gl_FrontColor = vec4(1);
            }";
        use_stages(gl, &[(ShaderStage::Vertex, source)])?;
        array(gl, ClientArray::EdgeFlag, 1, AttribType::U8, &[0u8, 0, 1, 1])?;
        gl.core()?.polygon_mode(Face::FrontAndBack, PolygonMode::Point)?;
        gl.draw_instanced(Primitive::Triangles, ArrayDraw::Arrays(1..4), 2, 0)?;
        expect(gl, &[([6, 10], CLEAR), ([10, 2], WHITE), ([14, 6], WHITE), ([6, 14], CLEAR)])
    });
}

#[test]
fn draws_that_cannot_be_recorded_or_reported_say_so() {
    check(|gl| {
        array(gl, ClientArray::Vertex, 2, AttribType::I16, &COLUMN)?;
        list(gl, 1, |gl| {
            let refused = [
                code(gl.draw_instanced(Primitive::Points, ArrayDraw::Arrays(0..1), 2, 0)),
                code(gl.ready_to_draw(Primitive::Points)),
            ];
            assert_eq!(refused, [Some(ErrorCode::InvalidOperation); 2]);
            Ok(())
        })?;
        let fed = feedback(gl, FeedbackType::Xy, |gl| {
            assert_eq!(code(gl.ready_to_draw(Primitive::Points)), Some(ErrorCode::InvalidOperation));
            gl.draw_instanced(Primitive::Points, ArrayDraw::Arrays(1..2), 2, 0)
        })?;
        assert_eq!(fed, [POINT, 4.0, 0.0, POINT, 4.0, 0.0]);
        Ok(())
    });
}

#[test]
fn draws_pass_between_whole_programs_and_fixed_function() {
    check(|gl| {
        let vertex = "void main() { gl_Position = vec4(gl_Vertex.xy / 8.0 - 1.0, 0, 1); }";
        let stages = |fragment| [(ShaderStage::Vertex, vertex), (ShaderStage::Fragment, fragment)];
        let plain = use_stages(gl, &stages("void main() { gl_FragColor = vec4(0, 1, 0, 1); }"))?;
        let foggy = use_stages(gl, &stages("void main() { gl_FragColor = gl_Fog.color; }"))?;
        gl.fog(FogParameter::Color(BLUE))?;
        array(gl, ClientArray::Vertex, 2, AttribType::I16, &COLUMN)?;
        for (program, expected) in [
            (Some(plain), GREEN),
            (Some(plain), GREEN),
            (Some(foggy), BLUE),
            (Some(plain), GREEN),
            (None, WHITE),
            (Some(plain), GREEN),
        ] {
            gl.core()?.use_program(program)?;
            gl.draw(Primitive::Quads, ArrayDraw::Arrays(0..4))?;
            expect_columns(gl, &[expected])?;
        }
        let fed = feedback(gl, FeedbackType::Xy, |gl| gl.draw(Primitive::Points, ArrayDraw::Arrays(1..2)))?;
        assert_eq!(fed, [POINT, 4.0, 0.0]);
        Ok(())
    });
}

#[test]
fn locking_and_unlocking_the_arrays_alternate() {
    check(|gl| {
        gl.lock_arrays(Some(2..5))?;
        assert_eq!(gl.get(gl::ARRAY_ELEMENT_LOCK_COUNT_EXT)?.integer(), 3);
        assert_eq!(code(gl.lock_arrays(Some(0..1))), Some(ErrorCode::InvalidOperation));
        gl.lock_arrays(None)
    });
}

#[test]
fn a_client_pop_restores_arrays_and_pixel_storage() {
    check(|gl| {
        array(gl, ClientArray::Vertex, 2, AttribType::I16, &COLUMN)?;
        gl.push_client_attrib(ClientAttributeGroups::all())?;
        array(gl, ClientArray::Vertex, 3, AttribType::F32, &[0f32; 12])?;
        gl.client_active_texture(3)?;
        gl.core()?.pixel_store(PixelStoreParameter::UnpackAlignment, 1)?;
        gl.pop_client_attrib()?;
        assert_eq!(gl.get(gl::UNPACK_ALIGNMENT)?.integer(), 4);
        assert_eq!(gl.get(gl::CLIENT_ACTIVE_TEXTURE)?.to_u32s(), [gl::TEXTURE0]);
        gl.draw(Primitive::Quads, ArrayDraw::Arrays(0..4))?;
        expect_columns(gl, &[WHITE, CLEAR])
    });
}
