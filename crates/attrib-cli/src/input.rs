//! Files in.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};

/// The most that is read into memory at once: a bundle, a model or a program.
const MAX_MIB: u64 = 1024;

/// Every file that has been opened, so that no result replaces one.
static OPENED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(crate) fn was_opened(canonical: &Path) -> bool {
    OPENED.lock().unwrap_or_else(PoisonError::into_inner).iter().any(|path| path == canonical)
}

/// For the one command whose job is to replace what it has read.
pub(crate) fn forget_opened() {
    OPENED.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

/// A file's name, with a line if there is one.
pub(crate) fn place(name: &str, line: Option<usize>) -> String {
    line.map_or_else(|| name.to_owned(), |line| format!("{name}: line {line}"))
}

pub(crate) fn name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// `-` is standard input.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(std::io::stdin()));
    }
    OPENED.lock().unwrap_or_else(PoisonError::into_inner).extend(path.canonicalize());
    Ok(Box::new(File::open(path).with_context(|| format!("cannot read {}", name(path)))?))
}

/// A file that an argument stands for.
pub(crate) struct Listed {
    pub(crate) path: PathBuf,
    /// If the argument is a folder, the one directly in it that holds the file.
    pub(crate) subfolder: Option<String>,
}

/// Each folder is replaced by the files under it, in order, but for hidden ones.
pub(crate) fn expanded(arguments: &[PathBuf]) -> Result<Vec<Listed>> {
    let mut files = Vec::new();
    for argument in arguments {
        if !argument.is_dir() {
            files.push(Listed { path: argument.clone(), subfolder: None });
            continue;
        }
        let is_shown = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !(name.starts_with(['.', '~']) || ["Thumbs.db", "desktop.ini"].contains(&&*name))
        };
        let (walk, before) =
            (walkdir::WalkDir::new(argument).follow_links(true).sort_by_file_name(), files.len());
        for entry in walk.into_iter().filter_entry(is_shown) {
            let entry = entry.with_context(|| format!("cannot read {}", name(argument)))?;
            if entry.file_type().is_file() {
                let subfolder =
                    entry.path().iter().nth_back(entry.depth() - 1).filter(|_| entry.depth() > 1);
                let subfolder = subfolder.map(|name| name.to_string_lossy().into_owned());
                files.push(Listed { path: entry.into_path(), subfolder });
            }
        }
        ensure!(files.len() > before, "the folder {} has no file", name(argument));
    }
    Ok(files)
}

pub(crate) fn size(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(std::fs::Metadata::is_file).map(|metadata| metadata.len())
}

pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large = || format!("{} is larger than the limit of {MAX_MIB} MiB", name(path));
    let expected = size(path).unwrap_or(0);
    ensure!(expected <= MAX_MIB << 20, too_large());
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    open(path)?
        .take((MAX_MIB << 20) + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {}", name(path)))?;
    ensure!(bytes.len() as u64 <= MAX_MIB << 20, too_large());
    Ok(bytes)
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn text(path: &Path) -> Result<String> {
    let (bytes, mut text) = (bytes(path)?, String::new());
    let mut decoder =
        encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(&bytes[..]);
    decoder
        .read_to_string(&mut text)
        .with_context(|| format!("{} is not text; save it as UTF-8", name(path)))?;
    Ok(text)
}
