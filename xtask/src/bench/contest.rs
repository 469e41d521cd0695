//! One column of a table of speeds: mgl beside a peer, with a profile of each row that misses its target.

use super::figures::{Figure, Figures, Target};
use super::programs::Program;
use super::rig::{Rig, Setting};
use super::sample::{Duel, Sample};
use super::shares::{self, PARTS};
use crate::stack::Stack;
use anyhow::Result;
use std::process::Command;

#[derive(Clone, Copy)]
pub struct Contest<'a> {
    rig: &'a Rig<'a>,
    table: &'a str,
    column: &'a str,
    pair: [Stack<'a>; 2],
    setting: Setting,
}

impl<'a> Contest<'a> {
    /// The column has the setting's title.
    pub fn new(rig: &'a Rig<'a>, table: &'a str, pair: [Stack<'a>; 2], setting: Setting) -> Self {
        Self { rig, table, column: setting.title(), pair, setting }
    }

    pub fn titled(self, column: &'a str) -> Self {
        Self { column, ..self }
    }

    /// Adds the rows that `run` measures with the launcher that it is given. The core context's column comes after one
    /// with mgl's own rate, for scale.
    pub fn add(
        &self,
        figures: &mut Figures,
        target: Target,
        run: impl Fn(Command, Stack) -> Result<Vec<Sample>>,
    ) -> Result<Vec<Duel>> {
        let Self { rig, table, column, pair, setting } = *self;
        let duels = rig.race(pair, |stack| run(rig.launcher(stack, setting), stack))?;
        let mut missed = Vec::new();
        for (index, duel) in duels.iter().enumerate() {
            if column == Setting::Core.title() {
                figures.add(table, &duel.row, "mgl, a second", duel.rate())?;
            }
            let speed = duel.speed().against(target);
            missed.extend(speed.misses().then_some(index));
            figures.add(table, &duel.row, column, speed)?;
        }
        let Some(sampler) = rig.sampler.as_deref().filter(|_| !missed.is_empty()) else { return Ok(duels) };
        for (side, stack) in ["mgl", "peer"].into_iter().zip(pair) {
            let profiles =
                shares::profile(rig, sampler, || rig.launcher(stack, setting), |launcher| run(launcher, stack))?;
            for profile in missed.iter().filter_map(|&index| profiles.get(index)) {
                let row = format!("{table}, {column}: {}", profile.row);
                let add =
                    |part| figures.add("shares", &row, &format!("{side}: {part}"), Figure::of([profile.get(part)]));
                PARTS.into_iter().try_for_each(add)?;
            }
        }
        Ok(duels)
    }

    /// Adds a program's rows. Each has its own processes, so that its two sides are measured within a second.
    pub fn add_rows(&self, figures: &mut Figures, program: &Program, target: impl Fn(&str) -> Target) -> Result<()> {
        program.rows.iter().try_for_each(|row| {
            let alone = program.only(|other| other == row);
            let run = |mut launcher, stack: Stack| alone.run(&mut launcher, stack, self.setting, None);
            self.add(figures, target(row), run).map(drop)
        })
    }
}
