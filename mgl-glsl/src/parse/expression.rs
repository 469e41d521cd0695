//! Expressions and literals.

use smallvec::SmallVec;

use super::Parser;
use crate::ast::{Expr, ExprId, ExprKind, ExprList, Literal};
use crate::dialect::{DOUBLES, GLSL_120, GLSL_130, INTEGERS, PACK_420};
use crate::keyword::{Keyword, Word};
use crate::lexer::integer_value;
use crate::log::Result;
use crate::token::{Kind, Position, Token};

impl Parser<'_> {
    #[inline]
    fn node(&mut self, kind: ExprKind, at: Position) -> Result<ExprId> {
        let depth_of = |id: ExprId| self.unit.expr(id).depth;
        let deepest = |list| self.unit.list(list).iter().map(|&id| depth_of(id)).max().unwrap_or(0);
        let below = match kind {
            ExprKind::Literal(_) | ExprKind::Name(_) => 0,
            ExprKind::Prefix(_, a) | ExprKind::Postfix(_, a) | ExprKind::Field(a, _) => depth_of(a),
            ExprKind::Binary(_, a, b) => {
                let chained = matches!(self.unit.expr(a).kind, ExprKind::Binary(..));
                (depth_of(a) - u32::from(chained)).max(depth_of(b))
            }
            ExprKind::Assign(_, a, b) => depth_of(a).max(depth_of(b)),
            ExprKind::Conditional(a, b, c) => depth_of(a).max(depth_of(b)).max(depth_of(c)),
            ExprKind::Index(a, b) => depth_of(a).max(b.map_or(0, depth_of)),
            ExprKind::Call(a, list) => depth_of(a).max(deepest(list)),
            ExprKind::List(list) => deepest(list),
        };
        self.dialect.check_depth(self.depth + below, at)?;
        self.unit.expressions.push(Expr { kind, at, depth: below + 1 });
        Ok(ExprId(self.unit.expressions.len() as u32 - 1))
    }

    fn list(&mut self, items: &[ExprId]) -> ExprList {
        let start = self.unit.lists.len() as u32;
        self.unit.lists.extend_from_slice(items);
        ExprList { start, len: items.len() as u32 }
    }

    pub(super) fn expression(&mut self) -> Result<ExprId> {
        let mut left = self.assignment()?;
        while self.peek().kind == Kind::Comma {
            let at = self.advance().at;
            let right = self.assignment()?;
            left = self.node(ExprKind::Binary(Kind::Comma, left, right), at)?;
        }
        Ok(left)
    }

    pub(super) fn initializer(&mut self) -> Result<ExprId> {
        let at = self.peek().at;
        if !self.eat(Kind::LeftBrace) {
            return self.assignment();
        }
        self.dialect.require(PACK_420, at, "an initializer list");
        self.descend()?;
        let mut items = vec![self.initializer()?];
        while self.eat(Kind::Comma) && self.peek().kind != Kind::RightBrace {
            items.push(self.initializer()?);
        }
        self.expect(Kind::RightBrace)?;
        self.depth -= 1;
        let list = self.list(&items);
        self.node(ExprKind::List(list), at)
    }

    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        self.descend()?;
        let left = self.binary(1)?;
        let Token { kind: operator, at, .. } = *self.peek();
        let kind = if self.eat(Kind::Question) {
            let accept = self.expression()?;
            self.expect(Kind::Colon)?;
            Some(ExprKind::Conditional(left, accept, self.assignment()?))
        } else if operator == Kind::Assign || operator.compounded().is_some() {
            self.next += 1;
            Some(ExprKind::Assign(operator, left, self.assignment()?))
        } else {
            None
        };
        self.depth -= 1;
        kind.map_or(Ok(left), |kind| self.node(kind, at))
    }

    /// An expression whose operators bind at least as tightly as `lowest`.
    fn binary(&mut self, lowest: u8) -> Result<ExprId> {
        let mut left = self.unary()?;
        while let Some(precedence) = self.peek().kind.precedence().filter(|&precedence| precedence >= lowest) {
            let operator = self.advance();
            self.descend()?;
            let right = self.binary(precedence + 1)?;
            self.depth -= 1;
            left = self.node(ExprKind::Binary(operator.kind, left, right), operator.at)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<ExprId> {
        let Token { kind, at, .. } = *self.peek();
        let primary = match kind {
            Kind::Plus | Kind::Minus | Kind::Bang | Kind::Tilde | Kind::Increment | Kind::Decrement => {
                self.next += 1;
                self.descend()?;
                let operand = self.unary()?;
                self.depth -= 1;
                return self.node(ExprKind::Prefix(kind, operand), at);
            }
            Kind::LeftParen => {
                self.next += 1;
                let inner = self.expression()?;
                self.expect(Kind::RightParen)?;
                inner
            }
            _ => self.leaf()?,
        };
        self.postfixes(primary)
    }

    fn postfixes(&mut self, mut base: ExprId) -> Result<ExprId> {
        loop {
            let Token { kind, mut at, .. } = *self.peek();
            let node = match kind {
                Kind::LeftBracket => ExprKind::Index(base, self.bracketed(Self::expression)?),
                Kind::LeftParen => {
                    at = self.unit.expr(base).at;
                    ExprKind::Call(base, self.arguments()?)
                }
                _ if self.eat(Kind::Dot) => ExprKind::Field(base, self.name()?.symbol),
                _ if self.eat(Kind::Increment) || self.eat(Kind::Decrement) => ExprKind::Postfix(kind, base),
                _ => return Ok(base),
            };
            base = self.node(node, at)?;
        }
    }

    /// `[]` or `[expression]`
    pub(super) fn bracketed(&mut self, inner: fn(&mut Self) -> Result<ExprId>) -> Result<Option<ExprId>> {
        self.next += 1;
        let inner = if self.peek().kind == Kind::RightBracket { None } else { Some(inner(self)?) };
        self.expect(Kind::RightBracket)?;
        Ok(inner)
    }

    /// Passes the `void` of `(void)`.
    pub(super) fn skip_lone_void(&mut self) {
        self.next += usize::from(self.ahead(1).kind == Kind::RightParen && self.is_text(0, "void"));
    }

    fn arguments(&mut self) -> Result<ExprList> {
        self.next += 1;
        self.skip_lone_void();
        let mut arguments = SmallVec::<[ExprId; 4]>::new();
        while !self.eat(Kind::RightParen) {
            if !arguments.is_empty() && !self.eat(Kind::Comma) {
                return Err(self.unexpected("`,` or `)`"));
            }
            arguments.push(self.assignment()?);
        }
        Ok(self.list(&arguments))
    }

    fn leaf(&mut self) -> Result<ExprId> {
        let token = *self.peek();
        let kind = match self.word(0) {
            None if token.kind == Kind::Number => {
                self.next += 1;
                let known = self.literals[token.symbol.index()];
                let literal = known.map_or_else(|| self.number(self.names.text(token.symbol), token.at), Ok)?;
                ExprKind::Literal(*self.literals[token.symbol.index()].insert(literal))
            }
            Some(Word::Keyword(keyword @ (Keyword::True | Keyword::False))) => {
                self.next += 1;
                ExprKind::Literal(Literal::Bool(keyword == Keyword::True))
            }
            None | Some(Word::Keyword(_)) => return Err(self.unexpected("an expression")),
            Some(_) => ExprKind::Name(self.name()?.symbol),
        };
        self.node(kind, token.at)
    }

    fn number(&self, text: &str, at: Position) -> Result<Literal> {
        let hexadecimal = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
        let is_float = !hexadecimal && text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E' | b'f' | b'F'));
        let literal = if is_float { self.float(text, at) } else { self.integer(text, at) };
        let Some(literal) = literal else { fail!(self, at, "`{text}` is not a valid number") };
        Ok(literal)
    }

    fn float(&self, text: &str, at: Position) -> Option<Literal> {
        let double = text.strip_suffix("lf").or_else(|| text.strip_suffix("LF"));
        let digits = double.or_else(|| text.strip_suffix(['f', 'F'])).unwrap_or(text);
        if digits.bytes().all(|byte| byte.is_ascii_digit()) {
            tolerate!(self, at, "`{text}` needs a decimal point or an exponent");
        }
        if double.is_some() {
            self.dialect.require(DOUBLES, at, "the suffix `lf`");
            return digits.parse().ok().map(Literal::Double);
        }
        if digits.len() < text.len() {
            self.dialect.advise(GLSL_120, at, "the suffix `f`");
        }
        digits.parse().ok().map(Literal::Float)
    }

    fn integer(&self, text: &str, at: Position) -> Option<Literal> {
        let unsigned = text.strip_suffix(['u', 'U']);
        let value = integer_value(unsigned.unwrap_or(text))?;
        if value > u32::MAX.into() && self.dialect.has(GLSL_130) {
            tolerate!(self, at, "`{text}` does not fit in 32 bits");
        }
        if unsigned.is_some() {
            self.dialect.require(INTEGERS, at, "the suffix `u`");
            return Some(Literal::Uint(value as u32));
        }
        Some(Literal::Int(value as i32))
    }
}
