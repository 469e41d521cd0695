//! Queries, conditions and transform feedback, across passes.

use mgl_hal::*;

use super::rig::*;

fn started(rig: &mut Rig, kind: QueryKind) -> Query {
    let query = rig.queue.create_query(kind, 0).unwrap();
    rig.queue.begin_query(query).unwrap();
    query
}

fn ended(rig: &mut Rig, query: Query) -> u64 {
    rig.queue.end_query(query).unwrap();
    rig.queue.query_result(query, true).unwrap().unwrap()
}

#[test]
fn overlapping_queries_count_their_own_draws_across_batches() {
    check(Features::EXACT_SAMPLE_COUNTS, |rig| {
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        let outer = started(rig, QueryKind::Samples);
        rig.draw();
        let [inner, any] = [QueryKind::Samples, QueryKind::AnySamples].map(|kind| started(rig, kind));
        rig.draw();
        rig.clear(RED);
        rig.queue.flush().unwrap();
        rig.queue.pause_queries(true).unwrap();
        rig.draw();
        rig.queue.pause_queries(false).unwrap();
        rig.draw_pixel(0);
        assert_eq!([inner, any].map(|query| ended(rig, query)), [17, 1]);
        rig.draw_pixel(1);
        assert_eq!(ended(rig, outer), 34);
        rig.queue.begin_query(outer).unwrap();
        assert_eq!(ended(rig, outer), 0);
    });
}

#[test]
fn polling_makes_a_result_come() {
    check(Features::PIPELINE_STATISTICS, |rig| {
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        let query = started(rig, QueryKind::VerticesSubmitted);
        rig.draw();
        rig.queue.end_query(query).unwrap();
        assert_eq!(std::iter::repeat_with(|| rig.queue.query_result(query, false).unwrap()).flatten().next(), Some(3));
    });
}

#[test]
fn a_timed_span_lies_between_the_timestamps_around_it() {
    check(Features::TIMESTAMPS, |rig| {
        let timestamp = rig.queue.create_query(QueryKind::Timestamp, 0).unwrap();
        let before = ended(rig, timestamp);
        let timer = started(rig, QueryKind::TimeElapsed);
        rig.clear(RED);
        let elapsed = ended(rig, timer);
        assert!(before > 0 && before + elapsed <= ended(rig, timestamp));
    });
}

#[test]
fn a_copied_result_decides_draws_and_not_clears() {
    check(Features::CONDITIONAL_RENDERING, |rig| {
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        rig.set_color(GREEN);
        let (query, value) = (started(rig, QueryKind::AnySamples), rig.buffer(BufferUses::empty(), 4, &[]));
        rig.draw_pixel(0);
        rig.queue.end_query(query).unwrap();
        assert!(rig.queue.copy_query(query, &at(value, 0), false).unwrap());
        for (x, inverted) in [(1, false), (2, true)] {
            rig.queue.set_condition(&at(value, 0), inverted).unwrap();
            rig.draw_pixel(x);
        }
        rig.queue.clear(&Clear { rect: Rect { x: 3, y: 0, width: 1, height: 1 }, ..rig.clear_desc(BLUE) }).unwrap();
        assert_eq!(rig.queue.counters().waits, 0);
        assert_eq!(rig.bottom_row(), [GREEN, GREEN, NOTHING, BLUE]);
        rig.assert_passes(2);
    });
}

#[test]
fn capture_appends_across_passes_and_skips_uncaptured_draws() {
    check(Features::FEEDBACK, |rig| {
        let vertex = "layout(location = 0, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 4) out uint index;
            void main() { index = gl_VertexIndex; gl_PointSize = 1.0; gl_Position = vec4(0, 0, 0, 1); }";
        rig.use_program(vertex, "layout(location = 0) flat in uint index; layout(location = 0) out vec4 color; void main() { color = vec4(index); }", &[]);
        let buffer = rig.buffer(BufferUses::empty(), 32, &[]);
        let mut feedback = Feedback::default();
        feedback.buffers[0] = range(buffer, 4, 20);
        rig.queue.set_feedback(&feedback).unwrap();
        let written = started(rig, QueryKind::PrimitivesWritten);
        rig.assembly.topology = Topology::Points;
        for (first, captured, flushes) in [(10, true, false), (20, false, false), (30, true, true), (40, true, false)] {
            rig.assembly.captured = captured;
            rig.try_draw(first, 2).unwrap();
            if flushes {
                rig.queue.flush().unwrap();
            }
        }
        rig.queue.set_feedback(&Feedback::default()).unwrap();
        assert_eq!(rig.words(buffer, 7), [0, 10, 11, 30, 31, 40, 0]);
        assert_eq!(ended(rig, written), 5);
    });
}

#[test]
fn a_result_is_there_once_a_later_one_is_even_if_that_had_no_draws() {
    check(ANY, |rig| {
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        let first = started(rig, QueryKind::AnySamples);
        rig.draw();
        rig.queue.end_query(first).unwrap();
        let empty = started(rig, QueryKind::AnySamples);
        assert_eq!(ended(rig, empty), 0);
        assert_eq!(rig.queue.query_result(first, false).unwrap(), Some(1));
    });
}

#[test]
fn a_result_is_copied_after_the_batch_that_measured_it_has_been_used_again() {
    check(Features::EXACT_SAMPLE_COUNTS | Features::TIMESTAMPS, |rig| {
        rig.use_program(COVER, CONSTANT_COLOR, &[]);
        let (query, value) = (started(rig, QueryKind::Samples), rig.buffer(BufferUses::empty(), 4, &[]));
        rig.draw();
        rig.color();
        rig.queue.pause_queries(true).unwrap();
        let timestamp = rig.queue.create_query(QueryKind::Timestamp, 0).unwrap();
        rig.queue.end_query(timestamp).unwrap();
        rig.queue.end_query(query).unwrap();
        rig.queue.pause_queries(false).unwrap();
        let other = started(rig, QueryKind::Samples);
        rig.draw_pixel(0);
        assert!(rig.queue.copy_query(query, &at(value, 0), false).unwrap());
        assert_eq!((rig.words(value, 1)[0], ended(rig, other)), (16, 1));
    });
}
