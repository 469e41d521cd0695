//! Declarations, with their qualifiers and types.

use super::Parser;
use crate::ast::*;
use crate::bounds;
use crate::dialect::ENHANCED_LAYOUTS;
use crate::keyword::{Keyword, Qualifier, Word};
use crate::log::Result;
use crate::token::Kind;

impl Parser<'_> {
    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        let at = self.peek().at;
        let sets_precision = self.keyword() == Some(Keyword::Precision);
        if sets_precision {
            self.take_keyword();
        }
        let qualifiers = self.qualifiers()?;
        let only_requalifies = |(word, _): &(Qualifier, _)| matches!(word, Qualifier::Invariant | Qualifier::Precise);
        let declaration = match (self.peek().kind, self.ahead(1).kind) {
            _ if sets_precision => Declaration::Precision(qualifiers, self.type_specifier()?),
            _ if qualifiers.words.is_empty() || self.keyword().is_some() => return self.typed_declaration(qualifiers),
            (Kind::Semicolon, _) => Declaration::Defaults(qualifiers, at),
            (Kind::Identifier, Kind::LeftBrace) => Declaration::Block(self.block(qualifiers)?),
            (Kind::Identifier, Kind::Comma | Kind::Semicolon) if qualifiers.words.iter().all(only_requalifies) => {
                Declaration::Requalify(qualifiers, self.separated(Self::name)?)
            }
            _ => return self.typed_declaration(qualifiers),
        };
        self.expect(Kind::Semicolon)?;
        Ok(declaration)
    }

    /// One or more items between commas.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A function or variables, after the qualifiers.
    fn typed_declaration(&mut self, qualifiers: Qualifiers) -> Result<Declaration> {
        let ty = self.type_specifier()?;
        if self.peek().kind == Kind::Identifier && self.ahead(1).kind == Kind::LeftParen {
            return self.function(qualifiers, ty).map(Declaration::Function);
        }
        let declarators = match self.peek().kind {
            Kind::Semicolon => Vec::new(),
            _ => self.separated(Self::initialized_declarator)?,
        };
        self.expect(Kind::Semicolon)?;
        Ok(Declaration::Variables(Variables { qualifiers, ty, declarators }))
    }

    /// The variable that a loop's condition declares.
    pub(super) fn initialized_variable(&mut self) -> Result<Variables> {
        let (qualifiers, ty, name) = (self.qualifiers()?, self.type_specifier()?, self.name()?);
        self.expect(Kind::Assign)?;
        let declarator = Declarator { name, dimensions: Vec::new(), initializer: Some(self.initializer()?) };
        Ok(Variables { qualifiers, ty, declarators: vec![declarator] })
    }

    fn function(&mut self, qualifiers: Qualifiers, result: TypeSpecifier) -> Result<Function> {
        let name = self.name()?;
        self.next += 1;
        self.skip_lone_void();
        let parameters =
            if self.peek().kind == Kind::RightParen { Vec::new() } else { self.separated(Self::parameter)? };
        let limit = bounds::PARAMETERS;
        ensure!(self, parameters.len() <= limit, name.at, "the function exceeds the limit of {limit} parameters");
        self.expect(Kind::RightParen)?;
        let body = if self.eat(Kind::Semicolon) {
            None
        } else {
            ensure!(self, self.depth == 0, name.at, "a function cannot be defined within another");
            Some(self.compound()?)
        };
        Ok(Function { qualifiers, result, name, parameters, body })
    }

    fn parameter(&mut self) -> Result<Variables> {
        let (qualifiers, ty) = (self.qualifiers()?, self.type_specifier()?);
        let declarators = if self.peek().kind == Kind::Identifier { vec![self.declarator()?] } else { Vec::new() };
        Ok(Variables { qualifiers, ty, declarators })
    }

    fn block(&mut self, qualifiers: Qualifiers) -> Result<Block> {
        let (name, members) = (self.name()?, self.members()?);
        let instance = if self.peek().kind == Kind::Identifier { Some(self.declarator()?) } else { None };
        Ok(Block { qualifiers, name, members, instance })
    }

    /// The braces of a structure or a block.
    fn members(&mut self) -> Result<Vec<Variables>> {
        self.expect(Kind::LeftBrace)?;
        let (mut members, outer_depth) = (Vec::new(), self.depth);
        // A level of this takes several times the stack of any other.
        self.depth += 3;
        self.descend()?;
        while members.is_empty() || !self.eat(Kind::RightBrace) {
            let (qualifiers, ty) = (self.qualifiers()?, self.type_specifier()?);
            members.push(Variables { qualifiers, ty, declarators: self.separated(Self::declarator)? });
            self.expect(Kind::Semicolon)?;
        }
        self.depth = outer_depth;
        Ok(members)
    }

    fn declarator(&mut self) -> Result<Declarator> {
        Ok(Declarator { name: self.name()?, dimensions: self.dimensions()?, initializer: None })
    }

    fn initialized_declarator(&mut self) -> Result<Declarator> {
        let mut declarator = self.declarator()?;
        if self.eat(Kind::Assign) {
            declarator.initializer = Some(self.initializer()?);
        }
        Ok(declarator)
    }

    fn dimensions(&mut self) -> Result<Dimensions> {
        let mut dimensions = Vec::new();
        while self.peek().kind == Kind::LeftBracket {
            dimensions.push(self.bracketed(Self::assignment)?);
        }
        Ok(dimensions)
    }

    fn type_specifier(&mut self) -> Result<TypeSpecifier> {
        let at = self.peek().at;
        let base = match self.word(0) {
            Some(Word::Keyword(Keyword::Struct)) => {
                self.next += 1;
                let name = if self.peek().kind == Kind::LeftBrace { None } else { Some(self.name()?) };
                if let Some(name) = name {
                    // From here on it starts declarations as a type, even if it could be a qualifier.
                    self.words[name.symbol.index()] = Word::Name;
                }
                BaseType::Struct(name, self.members()?)
            }
            None | Some(Word::Keyword(_)) => return Err(self.unexpected("a type")),
            Some(_) => BaseType::Named(self.name()?.symbol),
        };
        let dimensions = self.dimensions()?;
        if !dimensions.is_empty() {
            self.dialect.require(gate!(120, 100), at, "an array size after a type");
        }
        Ok(TypeSpecifier { base, dimensions, at })
    }

    fn qualifiers(&mut self) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        while let Some(Keyword::Qualifier(word)) = self.keyword() {
            qualifiers.words.push((word, self.take_keyword()));
            if word == Qualifier::Layout {
                self.expect(Kind::LeftParen)?;
                qualifiers.layout.extend(self.separated(Self::layout_item)?);
                self.expect(Kind::RightParen)?;
            } else if word == Qualifier::Subroutine && self.eat(Kind::LeftParen) {
                qualifiers.subroutine_types.extend(self.separated(Self::name)?);
                self.expect(Kind::RightParen)?;
            }
        }
        Ok(qualifiers)
    }

    fn layout_item(&mut self) -> Result<LayoutItem> {
        if self.peek().kind != Kind::Identifier {
            return Err(self.unexpected("a layout qualifier"));
        }
        let token = self.advance();
        let name = Name { symbol: token.symbol, at: token.at };
        if !self.eat(Kind::Assign) {
            return Ok(LayoutItem { name, value: None });
        }
        let value = self.assignment()?;
        if !matches!(self.unit.expr(value).kind, ExprKind::Literal(_)) {
            self.dialect.require(ENHANCED_LAYOUTS, token.at, "an expression in a layout qualifier");
        }
        Ok(LayoutItem { name, value: Some(value) })
    }
}
