//! What the encoders share: choosing two endpoints, and the nearest entry of a palette.

pub(super) fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// The position of the least error.
pub(super) fn best(errors: impl Iterator<Item = f32>) -> usize {
    errors.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
}

/// Two texels that are far apart in their first `channels`: the farthest from any, and the farthest from that.
pub(super) fn endpoints(texels: &[[f32; 4]], channels: usize) -> [[f32; 4]; 2] {
    let Some(&start) = texels.first() else { return [[0.0; 4]; 2] };
    let farthest = |from: [f32; 4]| texels[best(texels.iter().map(|texel| -distance(&texel[..channels], &from)))];
    let first = farthest(start);
    [first, farthest(first)]
}

/// The least and the greatest value.
pub(super) fn bounds(values: [f32; 16]) -> (f32, f32) {
    values.into_iter().fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)))
}
