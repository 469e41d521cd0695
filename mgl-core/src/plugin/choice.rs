//! Ranking adapters: hardware before software, then the fewest absent features, then the least emulation.

use mgl_hal::{self as hal, NativeDisplay};

use super::discovery::{Candidate, search_path};
use crate::context::features::{self, Support};
use crate::context::{Device, Owner};
use crate::surface::{AdapterReport, Report};
use crate::{Config, CreateError};

/// Opens the best of the candidates' adapters that will open.
///
/// # Safety
/// The display's connection outlives the device.
pub(crate) unsafe fn open_best(
    candidates: Vec<Candidate>,
    config: &Config,
    display: &NativeDisplay,
    owner: Owner,
) -> Result<Device, CreateError> {
    let mut skipped = Vec::new();
    let mut adapters = Vec::new();
    for candidate in candidates {
        // SAFETY: the caller vouches for the connection.
        let probe = |backend: std::sync::Arc<dyn hal::Backend>| match unsafe { backend.probe(display) } {
            Ok(found) if found.is_empty() => Err("it found no device".to_owned()),
            Ok(found) => Ok((backend, found)),
            Err(error) => Err(error.to_string()),
        };
        match candidate.backend.and_then(probe) {
            Ok((backend, found)) => {
                for mut adapter in found {
                    match lower(config, &mut adapter) {
                        Ok(()) => adapters.push((backend.clone(), adapter)),
                        Err(error) => skipped.push(format!("{}: {error}", adapter.name.as_str())),
                    }
                }
            }
            Err(reason) => skipped.push(format!("{}: {reason}", candidate.origin)),
        }
    }
    adapters.sort_by_cached_key(|(_, adapter)| rank(adapter));

    let opened = adapters.iter().enumerate().find_map(|(position, (backend, adapter))| {
        // SAFETY: the caller vouches for the connection.
        let device = unsafe { backend.open(display, adapter) };
        Some((position, device.map_err(|error| skipped.push(format!("{}: {error}", adapter.name.as_str()))).ok()?))
    });
    skipped.iter().for_each(|reason| log::info!("skipped {reason}"));
    let (chosen, device) = opened.ok_or_else(|| no_device(config, &skipped))?;
    let adapter = &adapters[chosen].1;
    let lowered = config.device_profile.is_some() || !config.disabled_features.is_empty();
    let device = if lowered { hal::checked(device, &adapter.capabilities) } else { device };
    let reason = reason(adapter, adapters.get(chosen + 1).map(|(_, next)| next));
    let adapters = adapters.iter().map(|(backend, adapter)| AdapterReport::new(backend.name().as_str(), adapter));
    let report = Report { adapters: adapters.collect(), chosen, reason, skipped };
    let device = Device::new(device, adapter, report, config, (*display, owner));
    log::info!("using {}: {}", device.renderer.to_string_lossy(), device.report.reason);
    Ok(device)
}

/// Masks off what the configuration says that the device lacks.
fn lower(config: &Config, adapter: &mut hal::Adapter) -> Result<(), CreateError> {
    if let Some(name) = &config.device_profile {
        let lowered = name.parse::<hal::DeviceProfile>().and_then(|profile| profile.lower(&mut adapter.capabilities));
        lowered.map_err(|error| CreateError::Config(error.to_string()))?;
    }
    for name in &config.disabled_features {
        let unknown = || CreateError::Config(format!("there is no feature {name:?}"));
        adapter.capabilities.features -= hal::Features::from_name(&name.trim().to_uppercase()).ok_or_else(unknown)?;
    }
    adapter.capabilities.follow_features();
    Ok(())
}

fn rank(adapter: &hal::Adapter) -> (bool, usize, usize, hal::AdapterKind) {
    let count = |support| features::table(&adapter.capabilities).filter(|row| row.1 == support).count();
    (adapter.kind == hal::AdapterKind::Software, count(Support::Absent), count(Support::Emulated), adapter.kind)
}

fn reason(chosen: &hal::Adapter, next: Option<&hal::Adapter>) -> String {
    let Some(next) = next else { return "it is the only adapter that works".to_owned() };
    let (own, other) = (rank(chosen), rank(next));
    if own.0 != other.0 {
        "it is hardware".to_owned()
    } else if own.1 != other.1 {
        format!("it lacks the fewest features ({} against {})", own.1, other.1)
    } else if own.2 != other.2 {
        format!("it needs the least emulation ({} features against {})", own.2, other.2)
    } else {
        "it is the first of the best".to_owned()
    }
}

fn no_device(config: &Config, skipped: &[String]) -> CreateError {
    let folders: Vec<_> = search_path(config).iter().map(|folder| folder.display().to_string()).collect();
    let name = config.backend.as_deref().unwrap_or("*");
    let missing = [format!("there is no libmgl_backend_{name}.so in {}", folders.join(", "))];
    let reasons = if skipped.is_empty() { &missing } else { skipped };
    CreateError::NoDevice(reasons.iter().flat_map(|reason| ["\n  ", reason]).collect())
}
