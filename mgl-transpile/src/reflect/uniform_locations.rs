//! Uniform locations: explicit ones are kept, also for inactive uniforms, and the rest fill the gaps.

use std::ops::Range;

use mgl_ir::Name;
use mgl_state::program::{Reflection, UniformLocation};

use crate::LinkError;
use crate::link::{Result, require};

/// Hands out runs of consecutive locations below a limit.
pub struct Allocator {
    taken: Vec<bool>,
    first_free: usize,
}

impl Allocator {
    pub fn new(limit: u32) -> Self {
        Self { taken: vec![false; limit as usize], first_free: 0 }
    }

    /// Takes the run that a shader asks for.
    pub fn reserve(&mut self, name: &str, first: u32, count: u32) -> Result {
        let run = self.taken.get_mut(first as usize..(first as usize).saturating_add(count as usize));
        let run = run.ok_or_else(|| LinkError::new(format_args!("`{name}` at location {first} is past the limit")))?;
        require!(!run.contains(&true), "`{name}` at location {first} overlaps another of its kind");
        run.fill(true);
        Ok(())
    }

    /// Takes the first run that is free.
    pub fn allocate(&mut self, name: &str, count: u32) -> Result<u32> {
        self.first_free += self.taken[self.first_free..].iter().take_while(|&&taken| taken).count();
        let mut start = self.first_free;
        while let Some(run) = self.taken.get(start..start.saturating_add(count as usize)) {
            match run.iter().rposition(|&taken| taken) {
                Some(blocked) => start += blocked + 1,
                None => return self.reserve(name, start as u32, count).map(|()| start as u32),
            }
        }
        Err(LinkError::new(format_args!("there is no run of {count} free locations left for `{name}`")))
    }

    /// The highest location taken, plus one.
    pub fn end(&self) -> u32 {
        self.taken.iter().rposition(|&taken| taken).map_or(0, |last| last as u32 + 1)
    }
}

/// A declared uniform's need of locations.
pub struct Request {
    pub name: Name,
    pub explicit: Option<u32>,
    pub count: u32,
    /// Its entries in the reflection; none if it is inactive.
    pub uniforms: Range<usize>,
}

pub fn assign(requests: &[Request], limit: u32, reflection: &mut Reflection) -> Result {
    let mut allocator = Allocator::new(limit);
    let mut locations = Vec::new();
    let mut set = |location: u32, to| {
        locations.resize(locations.len().max(location as usize + 1), None);
        locations[location as usize] = Some(to);
    };
    for request in requests {
        if let Some(first) = request.explicit {
            allocator.reserve(&request.name, first, request.count)?;
            (first..first + request.count).for_each(|location| set(location, UniformLocation::Inactive));
        }
    }
    // `GL_ARB_gl_spirv`: a uniform without a location of its own gets none.
    let located =
        |request: &&Request| !request.uniforms.is_empty() && (request.explicit.is_some() || !reflection.spirv);
    for request in requests.iter().filter(located).collect::<Vec<_>>() {
        let mut next = request.explicit.map_or_else(|| allocator.allocate(&request.name, request.count), Ok)?;
        for index in request.uniforms.clone() {
            let uniform = &mut reflection.uniforms[index];
            uniform.location = Some(next);
            for element in 0..uniform.elements() {
                set(next, UniformLocation::Element { uniform: index as u32, element });
                next += 1;
            }
        }
    }

    reflection.locations = locations;
    Ok(())
}
