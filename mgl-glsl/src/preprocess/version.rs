//! `#version`, `#extension`, and the macros that they predefine.

use std::rc::Rc;

use super::{Macro, Meaning, Preprocessor};
use crate::Extensions;
use crate::dialect::Version;
use crate::log::Result;
use crate::token::{Kind, Position, Symbol, Token};

/// The first desktop version whose implementations accept a version of the language.
fn first_accepting(version: u16, es: bool) -> Option<u16> {
    match (version, es) {
        (110 | 120 | 130 | 140 | 150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460, false) => Some(version),
        (100, true) => Some(110),
        (300, true) => Some(330),
        (310, true) => Some(430),
        _ => None,
    }
}

impl Preprocessor<'_, '_, '_> {
    pub(super) fn version(&mut self, at: Position) -> Result<()> {
        let line = self.rest_of_line()?;
        ensure!(self, !self.seen_version && !self.seen_code, at, "#version must come first, and only once");
        if self.seen_directive {
            tolerate!(self, at, "#version must come before any other directive");
            self.meanings.iter_mut().filter(|known| matches!(known, Meaning::None)).for_each(|known| {
                *known = Meaning::Unknown;
            });
        }
        self.seen_version = true;
        let words: Vec<_> = line.iter().take(3).map(|token| token.text(self.names)).collect();
        let (number, profile) = match &words[..] {
            [number] => (number, None),
            [number, profile] => (number, Some(&**profile)),
            _ => fail!(self, at, "#version takes a number, and then perhaps a profile"),
        };
        let Ok(version) = number.parse::<u16>() else { fail!(self, at, "`{number}` is not a version of GLSL") };
        let es = version == 100 || profile == Some("es");
        let options = self.dialect.options;
        let (name, highest) = (Version(version, es), Version(options.max_version, false));
        let supported = first_accepting(version, es).is_some_and(|first| first <= options.max_version);
        ensure!(self, supported, at, "{name} is not supported; the highest version is {highest}");
        match profile {
            None => {}
            Some("es") if version != 100 => {}
            Some("core" | "compatibility") if version < 150 => tolerate!(self, at, "{name} has no profiles"),
            Some("compatibility") if !options.compatibility => {
                tolerate!(self, at, "this context does not have the compatibility profile");
            }
            Some("core" | "compatibility") => {}
            Some(other) => fail!(self, at, "`{other}` is not a profile of {name}"),
        }
        let implied = version < 140 || (version == 140 && options.compatibility);
        self.dialect.compatibility = !es && (implied || profile == Some("compatibility"));
        (self.dialect.version, self.dialect.es) = (version, es);
        self.dialect.enabled &= self.dialect.offered();
        Ok(())
    }

    pub(super) fn extension(&mut self, at: Position) -> Result<()> {
        let line = self.rest_of_line()?;
        let [name @ Token { kind: Kind::Identifier, .. }, Token { kind: Kind::Colon, .. }, behavior, rest @ ..] =
            &line[..]
        else {
            fail!(self, at, "#extension takes a name, a colon and a behavior");
        };
        self.expect_no_more(rest);
        if self.seen_code {
            tolerate!(self, at, "#extension must come before the first declaration");
        }
        let (name, behavior) = (self.names.text(name.symbol), behavior.text(self.names));
        let (enable, warn) = match &*behavior {
            "require" | "enable" => (true, false),
            "warn" => (true, true),
            "disable" => (false, false),
            other => fail!(self, at, "`{other}` is not `require`, `enable`, `warn` or `disable`"),
        };
        let offered = self.dialect.offered();
        let extensions = match Extensions::named(name).filter(|&extension| offered.contains(extension)) {
            Some(extension) => extension,
            None if name == "all" => {
                ensure!(self, warn || !enable, at, "`all` takes only `warn` or `disable`");
                offered - Extensions::ARB_compatibility
            }
            None => {
                ensure!(self, behavior != "require", at, "extension `{name}` is not supported");
                self.dialect.reporter.warning(at, format_args!("extension `{name}` is not supported"));
                return Ok(());
            }
        };
        self.dialect.enabled.set(extensions, enable);
        self.dialect.warned.set(extensions, warn);
        self.dialect.compatibility |= self.dialect.enabled.contains(Extensions::ARB_compatibility);
        Ok(())
    }

    /// What a symbol means before any directive defines it.
    pub(super) fn predefined(&mut self, symbol: Symbol) -> Meaning {
        let dialect = &self.dialect;
        let has_profiles = !dialect.es && dialect.version >= 150;
        let value = match self.names.text(symbol) {
            "__LINE__" => return Meaning::Line,
            "__FILE__" => return Meaning::File,
            "__VERSION__" => dialect.version,
            "GL_ES" if dialect.es => 1,
            "GL_es_profile" if dialect.es && dialect.version >= 300 => 1,
            "GL_core_profile" if has_profiles => 1,
            "GL_compatibility_profile" if has_profiles && dialect.compatibility => 1,
            "GL_FRAGMENT_PRECISION_HIGH" if dialect.is_at_least(130, 100) => 1,
            name if Extensions::named(name).is_some_and(|extension| dialect.offered().contains(extension)) => 1,
            _ => return Meaning::None,
        };
        let body = vec![self.number(value.into(), Position::default())];
        Meaning::Macro(Rc::new(Macro { parameters: None, body }))
    }
}
