//! Functions, and their basic blocks back into nested statements.
//!
//! A walk follows branches until it meets the block where its region ends. A branch to a merge block or a continue
//! target is a jump. Anything else is simply followed, so an odd exit from a construct repeats code and is still right.

use mgl_ir::{Block, Case, Direction, ExprId, Function, FunctionId, MAX_BLOCK_DEPTH, StatementKind, Storage, Variable};
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use super::words::Instruction;
use super::{ReadError, Reader, Result, Value};

/// How often, on average, a function's instructions may be translated.
const MAX_REPEATS: usize = 8;

/// Where branches lead from inside the present constructs.
#[derive(Clone, Copy, Default)]
struct Region {
    /// Reaching this block is falling off the end.
    end: Option<Word>,
    loop_merge: Option<Word>,
    loop_continue: Option<Word>,
    /// For a switch inside the innermost loop: its merge, and the flag that carries a break through it.
    switch: Option<(Word, ExprId)>,
    depth: u32,
}

struct Walk<'r, 'a, 'm> {
    reader: &'r mut Reader<'a, 'm>,
    /// Each block's instructions, from its label on.
    blocks: FxHashMap<Word, &'a [Instruction<'a>]>,
    budget: usize,
}

impl<'a> Reader<'a, '_> {
    /// Reads the entry point's function and all that it calls.
    pub(super) fn read_functions(&mut self, instructions: &'a [Instruction<'a>], main: Word) -> Result<FunctionId> {
        let all: FxHashMap<_, _> =
            instructions.split_inclusive(|at| at.op == Op::FunctionEnd).map(|code| (code[0].id, code)).collect();
        let (mut pending, mut reached) = (vec![(main, 0)], Vec::new());
        while let Some((id, word)) = pending.pop() {
            if self.functions.contains_key(&id) {
                continue;
            }
            let code =
                all.get(&id).filter(|code| code[0].op == Op::Function && code[code.len() - 1].op == Op::FunctionEnd);
            let code = *code.ok_or_else(|| ReadError::Invalid {
                word,
                message: format!("the function %{id} is missing or truncated"),
            })?;
            reached.push((code, self.signature(code)?));
            pending.extend(
                code.iter()
                    .filter(|at| at.op == Op::FunctionCall)
                    .filter_map(|at| Some((*at.operands.first()?, at.position))),
            );
        }
        for (code, parameters) in reached {
            (self.values, self.locals) = (parameters, FxHashMap::default());
            let body = self.body(code)?;
            self.b.module()[self.functions[&code[0].id]].body = Some(body);
        }
        Ok(self.functions[&main])
    }

    /// Declares a function, and gives what its parameters stand for.
    fn signature(&mut self, code: &[Instruction]) -> Result<FxHashMap<Word, Value>> {
        let (mut values, mut parameters) = (FxHashMap::default(), Vec::new());
        for at in code[1..].iter().take_while(|at| at.op == Op::FunctionParameter) {
            let declared = self.declared(at, at.result_type)?;
            if declared.is_sampler {
                values.insert(at.id, Value::Sampler);
                continue;
            }
            self.check_variable_size(at)?;
            self.spend(at, declared.nodes as usize)?;
            let direction =
                if declared.is_pointer && !declared.ty.contains_opaque() { Direction::InOut } else { Direction::In };
            let name = self.annotations.name((at.id, None));
            let parameter =
                self.b.add_variable(Variable::new(name, declared.ty.clone(), Storage::Parameter(direction)));
            values.insert(at.id, Value::Expr(self.b.var(parameter)));
            parameters.push(parameter);
        }
        let name = format!("{}_{}", self.annotations.name((code[0].id, None)), code[0].id);
        let function = Function {
            span: code[0].span(),
            ..Function::new(name, parameters, self.result_type(&code[0])?, Block::new())
        };
        self.functions.insert(code[0].id, self.b.module().functions.push(function));
        Ok(values)
    }

    fn body(&mut self, code: &'a [Instruction<'a>]) -> Result<Block> {
        let chunks = code[..code.len() - 1].chunk_by(|_, next| next.op != Op::Label).skip(1);
        let first = chunks.clone().next().ok_or_else(|| code[0].error("the function has no body"))?[0].id;
        let blocks = chunks.map(|block| (block[0].id, block)).collect();
        Walk { reader: self, blocks, budget: MAX_REPEATS * code.len() }.nested(&code[0], first, Region::default())
    }
}

impl<'a> Walk<'_, 'a, '_> {
    fn block(&self, at: &Instruction, label: Word) -> Result<&'a [Instruction<'a>]> {
        self.blocks.get(&label).copied().ok_or_else(|| at.error(format!("%{label} is no block of this function")))
    }

    /// The statements that `fill` makes.
    fn gather(
        &mut self,
        at: &Instruction,
        region: Region,
        fill: impl FnOnce(&mut Self, Region) -> Result<()>,
    ) -> Result<Block> {
        if region.depth + 2 > MAX_BLOCK_DEPTH {
            return at.fail(format!("nesting exceeds the limit of {MAX_BLOCK_DEPTH} levels"));
        }
        let (b, mut outcome) = (self.reader.b, Ok(()));
        let block = b.block(|| outcome = fill(self, Region { depth: region.depth + 1, ..region }));
        outcome.map(|()| block)
    }

    fn nested(&mut self, at: &Instruction, label: Word, region: Region) -> Result<Block> {
        self.gather(at, region, |walk, region| walk.follow(at, Some(label), region))
    }

    fn is_jump(label: Word, region: Region) -> bool {
        region.end != Some(label)
            && [region.loop_merge, region.loop_continue, region.switch.map(|(merge, _)| merge)].contains(&Some(label))
    }

    /// Takes a branch, and goes on until the region ends.
    fn follow(&mut self, at: &Instruction, mut next: Option<Word>, region: Region) -> Result<()> {
        let b = self.reader.b;
        while let Some(label) = next.filter(|_| next != region.end) {
            if Self::is_jump(label, region) {
                if let Some((_, leaves_loop)) = region.switch.filter(|_| next == region.loop_merge) {
                    b.store(leaves_loop, b.bool(true));
                }
                b.push(if next == region.loop_continue { StatementKind::Continue } else { StatementKind::Break });
                break;
            }
            let block = self.block(at, label)?;
            next = match block.iter().nth_back(1).filter(|merge| merge.op == Op::LoopMerge) {
                Some(merge) => self.repeat(block, merge, region.depth)?,
                None => self.basic_block(block, region)?,
            };
        }
        Ok(())
    }

    fn repeat(&mut self, header: &'a [Instruction<'a>], at: &Instruction, depth: u32) -> Result<Option<Word>> {
        let (loop_merge, loop_continue) = (Some(at.word(0)?), Some(at.word(1)?));
        let region = Region { end: loop_continue, loop_merge, loop_continue, switch: None, depth };
        let body = self.gather(at, region, |walk, region| {
            let next = walk.basic_block(header, region)?;
            walk.follow(at, next, region)
        })?;
        let continuing =
            self.nested(at, at.word(1)?, Region { end: Some(header[0].id), loop_continue: None, ..region })?;
        self.reader.b.at(at.span()).push(StatementKind::Loop { body, continuing });
        Ok(loop_merge)
    }

    /// Translates a block, with the selection that it heads, and gives the block that comes next.
    fn basic_block(&mut self, block: &'a [Instruction<'a>], region: Region) -> Result<Option<Word>> {
        let (b, label, last) = (self.reader.b, block[0].id, &block[block.len() - 1]);
        self.spend(last, block.len())?;
        self.reader.spend(last, 8 + last.operands.len())?;
        let mut merge = None;
        for at in &block[1.min(block.len() - 1)..block.len() - 1] {
            match at.op {
                Op::SelectionMerge => merge = Some(at.word(0)?),
                Op::LoopMerge => {}
                _ => self.reader.within_bounds(at, Reader::instruction)?,
            }
        }
        let targets: Vec<_> = match last.op {
            Op::Branch => vec![last.word(0)?],
            Op::BranchConditional => vec![last.word(1)?, last.word(2)?],
            Op::Switch => last.operands.iter().skip(1).step_by(2).copied().collect(),
            _ => Vec::new(),
        };
        targets.iter().try_for_each(|&target| self.feed_phis(last, label, target))?;
        b.at(last.span());
        match last.op {
            Op::Branch => return Ok(Some(targets[0])),
            Op::BranchConditional => return self.branch(last, [targets[0], targets[1]], merge, region),
            Op::Switch => {
                return self.switch(last, targets, merge.ok_or_else(|| last.error("the merge is missing"))?, region);
            }
            Op::Return => b.push(StatementKind::Return(None)),
            Op::ReturnValue => b.push(StatementKind::Return(Some(self.reader.operand(last, 0)?))),
            Op::Kill | Op::TerminateInvocation => b.push(StatementKind::Discard),
            Op::Unreachable => {}
            _ => return last.fail("the block does not end in a branch"),
        }
        Ok(None)
    }

    fn spend(&mut self, at: &Instruction, instructions: usize) -> Result<()> {
        self.budget =
            self.budget.checked_sub(instructions).ok_or_else(|| at.error("the control flow is not structured"))?;
        Ok(())
    }

    /// Gives a successor's phis their values. That is harmless if the branch goes elsewhere.
    fn feed_phis(&mut self, at: &Instruction, from: Word, to: Word) -> Result<()> {
        for phi in self.block(at, to)?[1..].iter().take_while(|phi| phi.op == Op::Phi) {
            self.reader.spend(phi, 1 + phi.operands.len() / 8)?;
            if let Some(pair) = phi.operands.chunks_exact(2).find(|pair| pair[1] == from) {
                let (value, inlet) = (self.reader.expr(phi, pair[0])?, self.reader.local(phi, true)?);
                self.reader.store(phi, inlet, value)?;
            }
        }
        Ok(())
    }

    fn branch(
        &mut self,
        at: &Instruction,
        targets: [Word; 2],
        merge: Option<Word>,
        region: Region,
    ) -> Result<Option<Word>> {
        let (b, condition) = (self.reader.b, self.reader.operand(at, 0)?);
        if let Some(side) = targets.iter().position(|&target| merge.is_none() && Self::is_jump(target, region)) {
            let accept = self.nested(at, targets[side], region)?;
            let condition = if side == 0 { condition } else { b.not(condition) };
            b.push(StatementKind::If { condition, accept, reject: Block::new() });
            return Ok(Some(targets[1 - side]));
        }
        let inner = Region { end: merge.or(region.end), ..region };
        let (accept, reject) = (self.nested(at, targets[0], inner)?, self.nested(at, targets[1], inner)?);
        b.at(at.span()).push(StatementKind::If { condition, accept, reject });
        Ok(merge)
    }

    fn switch(
        &mut self,
        at: &Instruction,
        mut targets: Vec<Word>,
        merge: Word,
        region: Region,
    ) -> Result<Option<Word>> {
        let (b, default) = (self.reader.b, at.word(1)?);
        // A case falls into the one whose block comes next. The merge is no case to fall into, so it goes first.
        targets.sort_by_key(|target| (*target != merge, self.blocks.get(target).map(|block| block[0].position)));
        targets.dedup();
        let mut labels: FxHashMap<Word, Vec<u32>> = FxHashMap::default();
        at.rest(2).chunks_exact(2).for_each(|pair| labels.entry(pair[1]).or_default().push(pair[0]));
        let leaves_loop = b.keep_variable("leaves_loop", b.bool(false));
        let mut cases = Vec::new();
        for (index, &target) in targets.iter().enumerate() {
            let inner = Region { end: targets.get(index + 1).copied(), switch: Some((merge, leaves_loop)), ..region };
            let body = self.nested(at, target, inner)?;
            cases.push(Case {
                labels: labels.remove(&target).unwrap_or_default(),
                is_default: target == default,
                body,
            });
        }
        b.at(at.span()).push(StatementKind::Switch { selector: self.reader.operand(at, 0)?, cases });
        if let Some(loop_merge) = region.loop_merge.filter(|_| region.loop_continue.is_some()) {
            let accept = self.nested(at, loop_merge, Region { end: None, ..region })?;
            b.push(StatementKind::If { condition: leaves_loop, accept, reject: Block::new() });
        }
        Ok(Some(merge))
    }
}
