//! The integer expressions of `#if`, `#elif` and `#line`.

use super::Preprocessor;
use crate::lexer::integer_value;
use crate::log::Result;
use crate::token::{Kind, Position, Token};

/// The tokens that are left of a directive's expanded expression.
pub(super) struct Operands<'t> {
    pub tokens: &'t [Token],
    pub directive: Position,
}

impl Preprocessor<'_, '_, '_> {
    /// Reads the rest of the line as a condition.
    pub(super) fn condition(&mut self, at: Position) -> Result<bool> {
        let line = self.rest_of_line()?;
        let tokens = self.expand_all(&line, at, true)?;
        let mut operands = Operands { tokens: &tokens, directive: at };
        let value = self.evaluate(&mut operands, 1, true)?;
        self.expect_no_more(operands.tokens);
        Ok(value != 0)
    }

    /// Reads an expression whose operators bind at least as tightly as `lowest`. Unless it is `live`, a short circuit
    /// discards the value, and only its syntax can be wrong.
    pub(super) fn evaluate(&mut self, operands: &mut Operands<'_>, lowest: u8, live: bool) -> Result<i64> {
        let mut left = self.operand(operands, live)?;
        while let [operator, rest @ ..] = operands.tokens
            && let Some(precedence) = operator.kind.precedence().filter(|&precedence| precedence >= lowest)
        {
            operands.tokens = rest;
            let decided = (operator.kind == Kind::And && left == 0) || (operator.kind == Kind::Or && left != 0);
            let right = self.nested(operator.at, |this| this.evaluate(operands, precedence + 1, live && !decided))?;
            left = match operator.kind {
                Kind::Slash | Kind::Percent if right == 0 => {
                    ensure!(self, !live, operator.at, "division by zero in a preprocessor expression");
                    0
                }
                kind => apply(kind, left, right),
            };
        }
        Ok(left)
    }

    fn operand(&mut self, operands: &mut Operands<'_>, live: bool) -> Result<i64> {
        let [token, rest @ ..] = operands.tokens else {
            fail!(self, operands.directive, "the preprocessor expression ends too early");
        };
        operands.tokens = rest;
        match token.kind {
            Kind::Number => {
                let text = self.names.text(token.symbol);
                let Some(value) = integer_value(text.strip_suffix(['u', 'U']).unwrap_or(text)) else {
                    fail!(self, token.at, "`{text}` is not an integer, as the preprocessor needs");
                };
                Ok(value as i64)
            }
            Kind::Identifier => {
                if self.dialect.es && live {
                    tolerate!(self, token.at, "macro `{}` is not defined", self.names.text(token.symbol));
                }
                Ok(0)
            }
            Kind::LeftParen => {
                let value = self.nested(token.at, |this| this.evaluate(operands, 1, live))?;
                let [Token { kind: Kind::RightParen, .. }, rest @ ..] = operands.tokens else {
                    fail!(self, token.at, "this `(` is never closed");
                };
                operands.tokens = rest;
                Ok(value)
            }
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                let value = self.nested(token.at, |this| this.operand(operands, live))?;
                Ok(match token.kind {
                    Kind::Minus => value.wrapping_neg(),
                    Kind::Tilde => !value,
                    Kind::Bang => (value == 0).into(),
                    _ => value,
                })
            }
            _ => fail!(self, token.at, "unexpected {} in a preprocessor expression", token.describe(self.names)),
        }
    }
}

fn apply(operator: Kind, left: i64, right: i64) -> i64 {
    match operator {
        Kind::Or => (left != 0 || right != 0).into(),
        Kind::Xor => ((left != 0) != (right != 0)).into(),
        Kind::And => (left != 0 && right != 0).into(),
        Kind::Bar => left | right,
        Kind::Caret => left ^ right,
        Kind::Ampersand => left & right,
        Kind::Equal => (left == right).into(),
        Kind::NotEqual => (left != right).into(),
        Kind::Less => (left < right).into(),
        Kind::Greater => (left > right).into(),
        Kind::LessEqual => (left <= right).into(),
        Kind::GreaterEqual => (left >= right).into(),
        Kind::ShiftLeft => left.wrapping_shl(right as u32),
        Kind::ShiftRight => left.wrapping_shr(right as u32),
        Kind::Plus => left.wrapping_add(right),
        Kind::Minus => left.wrapping_sub(right),
        Kind::Star => left.wrapping_mul(right),
        Kind::Slash => left.wrapping_div(right),
        _ => left.wrapping_rem(right),
    }
}
