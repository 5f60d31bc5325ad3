//! Calls to a Java `RemoteFiles`, from reader threads as well as the task's.

use std::io;
use std::sync::Arc;

use ferro_exec::{Bytes, RemoteFiles};
use jni::objects::{GlobalRef, JLongArray, JObject, JString};
use jni::{JNIEnv, JavaVM};

pub struct JavaFiles(Object);

struct JavaFile {
    file: Object,
    size: u64,
    identity: Option<String>,
}

struct Object {
    vm: Arc<JavaVM>,
    reference: GlobalRef,
}

impl JavaFiles {
    pub fn new(env: &JNIEnv, files: &JObject) -> jni::errors::Result<Self> {
        Ok(Self(Object { vm: Arc::new(env.get_java_vm()?), reference: env.new_global_ref(files)? }))
    }
}

impl Object {
    /// An exception becomes an error with its text. Spark's reader then meets it again.
    fn call<T>(&self, body: impl FnOnce(&mut JNIEnv) -> jni::errors::Result<T>) -> io::Result<T> {
        let mut env = self.vm.attach_current_thread_as_daemon().map_err(io::Error::other)?;
        // A task that is being killed closes its files with its own exception on the way.
        let earlier = take_exception(&mut env);
        let result = env.with_local_frame(8, |env| {
            let result = body(env).map_err(|error| match take_exception(env) {
                Some(thrown) => describe(env, &thrown),
                None => error.to_string(),
            });
            Ok::<_, jni::errors::Error>(result)
        });
        if let Some(earlier) = earlier {
            let _ = env.throw(earlier);
        }
        result.map_err(io::Error::other)?.map_err(io::Error::other)
    }
}

fn take_exception<'a>(env: &mut JNIEnv<'a>) -> Option<jni::objects::JThrowable<'a>> {
    let thrown = env.exception_occurred().ok().filter(|thrown| !thrown.is_null())?;
    env.exception_clear().ok().map(|()| thrown)
}

fn describe(env: &mut JNIEnv, thrown: &JObject) -> String {
    let text = env.call_method(thrown, "toString", "()Ljava/lang/String;", &[]);
    let text = text.and_then(|text| Ok(env.get_string(&JString::from(text.l()?))?.into()));
    take_exception(env);
    text.unwrap_or_else(|_| "its file system failed".into())
}

impl RemoteFiles for JavaFiles {
    fn open(&self, uri: &str) -> io::Result<Box<dyn Bytes>> {
        self.0.call(|env| {
            let (uri, signature) =
                (env.new_string(uri)?, "(Ljava/lang/String;)Lio/ferro/jni/RemoteFiles$File;");
            let file =
                env.call_method(&self.0.reference, "open", signature, &[(&uri).into()])?.l()?;
            let size = env.call_method(&file, "length", "()J", &[])?.j()? as u64;
            let identity = env.call_method(&file, "identity", "()Ljava/lang/String;", &[])?.l()?;
            let identity = JString::from(identity);
            let identity =
                (!identity.is_null()).then(|| env.get_string(&identity).map(String::from));
            let identity = identity.transpose()?;
            let file = Object { vm: Arc::clone(&self.0.vm), reference: env.new_global_ref(file)? };
            Ok(Box::new(JavaFile { file, size, identity }) as Box<dyn Bytes>)
        })
    }

    fn marked_rows(&self, name: &str) -> io::Result<Vec<i64>> {
        self.0.call(|env| {
            let name = env.new_string(name)?;
            let rows = env.call_method(
                &self.0.reference,
                "markedRows",
                "(Ljava/lang/String;)[J",
                &[(&name).into()],
            )?;
            let rows = JLongArray::from(rows.l()?);
            let mut places = vec![0; env.get_array_length(&rows)? as usize];
            env.get_long_array_region(&rows, 0, &mut places).map(|()| places)
        })
    }
}

impl Bytes for JavaFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn identity(&self) -> Option<&str> {
        self.identity.as_deref()
    }

    fn read(&self, parts: &mut [(u64, &mut [u8])]) -> io::Result<()> {
        self.file.call(|env| {
            let count = parts.len() as i32;
            let offsets: Vec<_> = parts.iter().map(|(offset, _)| *offset as i64).collect();
            let positions = env.new_long_array(count)?;
            env.set_long_array_region(&positions, 0, &offsets)?;
            let targets = env.new_object_array(count, "java/nio/ByteBuffer", JObject::null())?;
            for (at, (_, to)) in (0..).zip(parts) {
                // SAFETY: `to` outlives the call, after which Java does not use the buffer.
                let buffer = unsafe { env.new_direct_byte_buffer(to.as_mut_ptr(), to.len())? };
                env.set_object_array_element(&targets, at, &buffer)?;
                env.delete_local_ref(buffer)?;
            }
            let arguments = [(&positions).into(), (&targets).into()];
            env.call_method(&self.file.reference, "read", "([J[Ljava/nio/ByteBuffer;)V", &arguments)
                .map(drop)
        })
    }
}
