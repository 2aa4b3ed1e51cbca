use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::{Argument, Error};

/// How two conflicting arguments are compared.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum Criterion {
    /// Prefers the argument whose presumptions are a strict subset of the other's, and between equal
    /// sets the more specific.
    #[default]
    Presumptions,
    /// Generalised specificity, with a presumption read as a rule whose body is a fact `true`.
    Specificity,
    /// Prefers the argument with a rule that outranks one of the other's, unless the reverse holds too.
    Priorities,
    /// Your own.
    Custom(Arc<dyn Preference>),
}

/// A criterion of your own. A closure is one.
///
/// ```
/// use std::sync::Arc;
/// use delp::{Answer, Argument, Context, Criterion, Program, Reasoner};
///
/// let shorter = |a: &Argument, b: &Argument| a.rules().count() < b.rules().count();
/// let program: Program = "a -< x.  ~a -< b.  b -< y.  x. y.".parse()?;
/// let reasoner = Reasoner::new(&program.with_criterion(Criterion::Custom(Arc::new(shorter))))?;
/// assert_eq!(reasoner.answer(&"a".parse()?, &Context::default())?, Answer::Yes);
/// # Ok::<(), delp::Error>(())
/// ```
pub trait Preference: Send + Sync {
    /// Whether `a` is strictly better than `b`. The arguments have their defeasible rules only.
    fn prefers(&self, a: &Argument, b: &Argument) -> bool;
}

impl<F: Fn(&Argument, &Argument) -> bool + Send + Sync> Preference for F {
    fn prefers(&self, a: &Argument, b: &Argument) -> bool {
        self(a, b)
    }
}

impl Criterion {
    /// The name, in lower case.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Presumptions => "presumptions",
            Self::Specificity => "specificity",
            Self::Priorities => "priorities",
            Self::Custom(_) => "custom",
        }
    }
}

/// Takes our names, and `more_specific` and `rules_priorities` of other systems.
impl FromStr for Criterion {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_lowercase().as_str() {
            "presumptions" => Ok(Self::Presumptions),
            "specificity" | "more_specific" => Ok(Self::Specificity),
            "priorities" | "rules_priorities" => Ok(Self::Priorities),
            _ => Err(Error::Invalid(format!(
                "there is no criterion `{name}`; choose from presumptions, specificity and priorities"
            ))),
        }
    }
}

impl fmt::Debug for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
