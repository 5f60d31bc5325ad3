//! Values and failures on their way to and from the JVM.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::JNIEnv;
use jni::objects::{JByteArray, JLongArray, JObject, JObjectArray};

/// The largest array that a JVM allocates.
const MAX_ARRAY: usize = i32::MAX as usize - 8;

/// Why a native method fails.
pub struct Failure(String);

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub type Result<T> = std::result::Result<T, Failure>;

/// Runs the body of a native method. A failure or a panic becomes a `SparkException`, unless Java
/// code has thrown something already.
pub fn guard<'a, T: Default>(
    env: &mut JNIEnv<'a>,
    body: impl FnOnce(&mut JNIEnv<'a>) -> Result<T>,
) -> T {
    let message = match catch_unwind(AssertUnwindSafe(|| body(env))) {
        Ok(Ok(value)) => return value,
        Ok(Err(Failure(message))) => message,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            format!(
                "internal error: {}",
                text.or(panic.downcast_ref().copied()).unwrap_or("a panic")
            )
        }
    };
    if !env.exception_check().unwrap_or(true) {
        let _ = env.throw_new("org/apache/spark/SparkException", format!("Ferro: {message}"));
    }
    T::default()
}

pub fn decode<T: ferro_plan::Message>(env: &JNIEnv, message: &JByteArray) -> Result<T> {
    ferro_plan::decode(&env.convert_byte_array(message)?).map_err(Failure)
}

pub fn byte_array<'a>(env: &JNIEnv<'a>, bytes: &[u8]) -> Result<JByteArray<'a>> {
    if bytes.len() > MAX_ARRAY {
        return Err(Failure(format!("a batch of {} bytes is too large for the JVM", bytes.len())));
    }
    Ok(env.byte_array_from_slice(bytes)?)
}

/// Calls a method that takes a `ByteBuffer`, and that must not keep it.
pub fn lend(
    env: &mut JNIEnv,
    bytes: &mut [u8],
    to: &JObject,
    method: &str,
) -> jni::errors::Result<()> {
    // SAFETY: `bytes` outlives the call, after which Java does not use the buffer.
    let buffer = unsafe { env.new_direct_byte_buffer(bytes.as_mut_ptr(), bytes.len())? };
    env.call_method(to, method, "(Ljava/nio/ByteBuffer;)V", &[(&buffer).into()])?;
    env.delete_local_ref(buffer)
}

pub fn byte_arrays<'a>(
    env: &mut JNIEnv<'a>,
    items: impl ExactSizeIterator<Item = Option<Vec<u8>>>,
) -> Result<JObjectArray<'a>> {
    let arrays = env.new_object_array(items.len() as i32, "[B", JObject::null())?;
    for (index, item) in items.enumerate() {
        if let Some(bytes) = item {
            let array = byte_array(env, &bytes)?;
            env.set_object_array_element(&arrays, index as i32, &array)?;
            env.delete_local_ref(array)?;
        }
    }
    Ok(arrays)
}

pub fn long_array<'a>(
    env: &JNIEnv<'a>,
    values: impl Iterator<Item = usize>,
) -> Result<JLongArray<'a>> {
    let values: Vec<_> = values.map(|value| value as i64).collect();
    let array = env.new_long_array(values.len() as i32)?;
    env.set_long_array_region(&array, 0, &values)?;
    Ok(array)
}
