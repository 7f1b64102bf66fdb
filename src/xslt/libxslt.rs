//! The boundary to libxslt, which is loaded at run time and only ever in a worker process.
//!
//! Calling C needs `unsafe`. Every structure is opaque here, so no layout has to match a version.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::io::{Cursor, Read};
use std::ptr::{NonNull, null, null_mut};
use std::slice;

use libloading::Library;

type Pointer = *mut c_void;
type Match = extern "C" fn(*const c_char) -> c_int;
type Open = unsafe extern "C" fn(*const c_char) -> Pointer;
type Transfer = unsafe extern "C" fn(Pointer, *mut u8, c_int) -> c_int;
type Close = unsafe extern "C" fn(Pointer) -> c_int;

#[cfg(target_os = "macos")]
const NAMES: [&str; 2] = ["libxslt.1.dylib", "libexslt.0.dylib"];
#[cfg(not(target_os = "macos"))]
const NAMES: [&str; 2] = ["libxslt.so.1", "libexslt.so.0"];

/// `XML_PARSE_NOENT`, `NONET`, `NOCDATA` and `HUGE`. No DTD is loaded.
const PARSE_OPTIONS: c_int = 1 << 1 | 1 << 11 | 1 << 14 | 1 << 19;
/// `XSLT_SECPREF_WRITE_FILE`, `CREATE_DIRECTORY` and `WRITE_NETWORK`.
const WRITES: [c_int; 3] = [2, 3, 5];

unsafe extern "C" {
    /// Ends the process after so many seconds. Zero takes that back.
    pub(super) safe fn alarm(seconds: c_uint) -> c_uint;
}

/// All that libxslt can reach outside itself.
pub(super) trait Outside {
    /// The bytes at `url`.
    fn load(url: &[u8]) -> Option<Vec<u8>>;

    /// Takes a piece of a result, and says whether to go on.
    fn write(bytes: &[u8]) -> bool;
}

/// A compiled stylesheet. It lives as long as the process.
#[derive(Clone, Copy)]
pub(super) struct Stylesheet(NonNull<c_void>);

pub(super) struct Libxslt {
    parse_stylesheet: unsafe extern "C" fn(*const c_char) -> Pointer,
    read_memory: unsafe extern "C" fn(*const u8, c_int, *const c_char, *const c_char, c_int) -> Pointer,
    apply: unsafe extern "C" fn(Pointer, Pointer, *const *const c_char) -> Pointer,
    create_output: unsafe extern "C" fn(Transfer, Option<Close>, Pointer, Pointer) -> Pointer,
    save_result: unsafe extern "C" fn(Pointer, Pointer, Pointer) -> c_int,
    close_output: Close,
    free_document: unsafe extern "C" fn(Pointer),
    write: Transfer,
}

impl Libxslt {
    /// Loads the library, with EXSLT if that is there, and leaves it no way out but `O`.
    pub fn load<O: Outside>() -> Result<Self, libloading::Error> {
        // SAFETY: each symbol is given the type that the headers of libxml2 and libxslt declare,
        // and the libraries are never unloaded.
        unsafe {
            let library: &Library = Box::leak(Box::new(Library::new(NAMES[0])?));
            library.get::<unsafe extern "C" fn()>("xmlInitParser")?();
            library.get::<unsafe extern "C" fn()>("xmlCleanupInputCallbacks")?();
            let register = library
                .get::<unsafe extern "C" fn(Match, Open, Transfer, Close) -> c_int>("xmlRegisterInputCallbacks")?;
            register(match_all, open::<O>, read, close);

            let preferences = library.get::<unsafe extern "C" fn() -> Pointer>("xsltNewSecurityPrefs")?();
            let forbid = *library.get::<Pointer>("xsltSecurityForbid")?;
            let set = library.get::<unsafe extern "C" fn(Pointer, c_int, Pointer) -> c_int>("xsltSetSecurityPrefs")?;
            for write in WRITES {
                set(preferences, write, forbid);
            }
            library.get::<unsafe extern "C" fn(Pointer)>("xsltSetDefaultSecurityPrefs")?(preferences);

            if let Ok(extensions) = Library::new(NAMES[1]) {
                Box::leak(Box::new(extensions)).get::<unsafe extern "C" fn()>("exsltRegisterAll")?();
            }
            Ok(Self {
                parse_stylesheet: *library.get("xsltParseStylesheetFile")?,
                read_memory: *library.get("xmlReadMemory")?,
                apply: *library.get("xsltApplyStylesheet")?,
                create_output: *library.get("xmlOutputBufferCreateIO")?,
                save_result: *library.get("xsltSaveResultTo")?,
                close_output: *library.get("xmlOutputBufferClose")?,
                free_document: *library.get("xmlFreeDoc")?,
                write: write::<O>,
            })
        }
    }

    pub fn compile(&self, url: &CStr) -> Option<Stylesheet> {
        // SAFETY: `url` ends in a NUL.
        NonNull::new(unsafe { (self.parse_stylesheet)(url.as_ptr()) }).map(Stylesheet)
    }

    /// Writes the result in UTF-8, whatever its declaration says. False if there is none.
    pub fn transform(&self, stylesheet: Stylesheet, url: &CStr, xml: &[u8]) -> bool {
        let Ok(length) = c_int::try_from(xml.len()) else { return false };
        // SAFETY: each pointer is checked before its use and freed once, after it.
        unsafe {
            let source = (self.read_memory)(xml.as_ptr(), length, url.as_ptr(), c"UTF-8".as_ptr(), PARSE_OPTIONS);
            if source.is_null() {
                return false;
            }
            let result = (self.apply)(stylesheet.0.as_ptr(), source, null());
            let mut is_written = false;
            if !result.is_null() {
                let output = (self.create_output)(self.write, None, null_mut(), null_mut());
                if !output.is_null() {
                    is_written = (self.save_result)(output, result, stylesheet.0.as_ptr()) >= 0;
                    is_written &= (self.close_output)(output) >= 0;
                }
                (self.free_document)(result);
            }
            (self.free_document)(source);
            is_written
        }
    }
}

extern "C" fn match_all(_url: *const c_char) -> c_int {
    1
}

unsafe extern "C" fn open<O: Outside>(url: *const c_char) -> Pointer {
    // SAFETY: libxml2 passes a C string.
    let bytes = O::load(unsafe { CStr::from_ptr(url) }.to_bytes());
    bytes.map_or(null_mut(), |bytes| Box::into_raw(Box::new(Cursor::new(bytes))).cast())
}

unsafe extern "C" fn read(document: Pointer, buffer: *mut u8, length: c_int) -> c_int {
    let mut piece = [0; 4096];
    let wanted = piece.len().min(length.max(0) as usize);
    // SAFETY: `document` comes from `open`, and `buffer` has room for `length` bytes.
    unsafe {
        let count = (*document.cast::<Cursor<Vec<u8>>>()).read(&mut piece[..wanted]).unwrap_or(0);
        buffer.copy_from_nonoverlapping(piece.as_ptr(), count);
        count as c_int
    }
}

unsafe extern "C" fn close(document: Pointer) -> c_int {
    // SAFETY: `document` comes from `open`, and libxml2 closes it once.
    drop(unsafe { Box::from_raw(document.cast::<Cursor<Vec<u8>>>()) });
    0
}

unsafe extern "C" fn write<O: Outside>(_context: Pointer, buffer: *mut u8, length: c_int) -> c_int {
    // SAFETY: `buffer` holds `length` bytes.
    if length <= 0 || O::write(unsafe { slice::from_raw_parts(buffer, length as usize) }) { length } else { -1 }
}
