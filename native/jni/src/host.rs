//! Calls to a Java `TaskHost`.

use std::sync::Arc;

use ferro_exec::{BlockRun, Error, Host, Piece, RemoteFiles, Result};
use jni::objects::{GlobalRef, JByteArray, JLongArray, JObject, JValue};
use jni::{JNIEnv, JavaVM};

use crate::boundary::lend;
use crate::executions;
use crate::remote::JavaFiles;

pub struct JavaHost {
    vm: JavaVM,
    object: GlobalRef,
}

/// What `TaskHost.next` returned.
enum Returned {
    Piece(Option<Piece>),
    Execution(i64),
}

impl JavaHost {
    pub fn new(env: &JNIEnv, object: &JObject) -> jni::errors::Result<Self> {
        Ok(Self { vm: env.get_java_vm()?, object: env.new_global_ref(object)? })
    }

    /// Has the JVM throw Spark's own exception, if the error is one of Spark's.
    pub fn raise(&self, error: &Error) {
        let _thrown = self.call(|env| {
            if env.exception_check()? {
                return Ok(());
            }
            match error {
                Error::Row { site, row } => {
                    let row = env.byte_array_from_slice(row)?;
                    env.call_method(
                        &self.object,
                        "raiseForRow",
                        "(I[B)V",
                        &[int(*site), (&row).into()],
                    )?;
                }
                Error::Device(ferro_device::Error::Cancelled) => {
                    env.call_method(&self.object, "raiseCancelled", "()V", &[])?;
                }
                Error::LostMapOutput { neighbour, shuffle, map, .. } => {
                    let (holder, message) =
                        (neighbour.map_or(-1, |it| it as i32), env.new_string(error.to_string())?);
                    let arguments =
                        [holder.into(), (*shuffle).into(), (*map).into(), (&message).into()];
                    let signature = "(IIJLjava/lang/String;)V";
                    env.call_method(&self.object, "raiseLostMapOutput", signature, &arguments)?;
                }
                _ => {}
            }
            Ok(())
        });
    }

    fn piece(&self, method: &str, slot: u32) -> Result<Option<Piece>> {
        let returned = self.call(|env| {
            let value = env
                .call_method(&self.object, method, "(I)Ljava/lang/Object;", &[int(slot)])?
                .l()?;
            Ok(if value.is_null() {
                Returned::Piece(None)
            } else if env.is_instance_of(&value, "[B")? {
                Returned::Piece(Some(Piece::Packed(
                    env.convert_byte_array(JByteArray::from(value))?,
                )))
            } else if env.is_instance_of(&value, "[J")? {
                Returned::Piece(Some(resident_blocks(env, &value.into())?))
            } else if env.is_instance_of(&value, "[I")? {
                Returned::Piece(Some(crate::kept::piece(env, &value.into())?))
            } else if env.is_instance_of(&value, "java/lang/Long")? {
                Returned::Execution(env.call_method(&value, "longValue", "()J", &[])?.j()?)
            } else {
                Returned::Piece(Some(Piece::Packed(read_incoming(env, &value)?)))
            })
        })?;
        match returned {
            Returned::Piece(piece) => Ok(piece),
            Returned::Execution(handle) => {
                executions::with(handle, |execution| Ok(Some(Piece::Shared(execution.share()?))))
            }
        }
    }

    /// One native call may make many of these, so each frees its local references.
    fn call<T>(&self, body: impl FnOnce(&mut JNIEnv) -> jni::errors::Result<T>) -> Result<T> {
        self.vm.get_env().and_then(|mut env| env.with_local_frame(8, body)).map_err(|error| {
            match error {
                jni::errors::Error::JavaException => Error::Host,
                other => Error::Request(other.to_string()),
            }
        })
    }
}

impl Host for JavaHost {
    fn next(&self, slot: u32) -> Result<Option<Piece>> {
        self.piece("next", slot)
    }

    fn next_ahead(&self, slot: u32) -> Result<Option<Piece>> {
        self.piece("nextAhead", slot)
    }

    fn parameters(&self, slot: u32) -> Result<Vec<u8>> {
        self.call(|env| {
            let message =
                env.call_method(&self.object, "parameters", "(I)[B", &[int(slot)])?.l()?;
            env.convert_byte_array(JByteArray::from(message))
        })
    }

    fn time_zone(&self) -> Result<Vec<u8>> {
        self.call(|env| {
            let message = env.call_method(&self.object, "timeZone", "()[B", &[])?.l()?;
            env.convert_byte_array(JByteArray::from(message))
        })
    }

    fn send(&self, slot: u32, part: &[u8]) -> Result<()> {
        self.call(|env| {
            let part = env.byte_array_from_slice(part)?;
            let arguments = [int(slot), (&part).into()];
            env.call_method(&self.object, "receive", "(I[B)V", &arguments).map(drop)
        })
    }

    fn remote_files(&self, slot: u32) -> Result<Option<Arc<dyn RemoteFiles>>> {
        self.call(|env| {
            let signature = "(I)Lio/ferro/jni/RemoteFiles;";
            let files =
                env.call_method(&self.object, "remoteFiles", signature, &[int(slot)])?.l()?;
            let wrap = || Ok(Arc::new(JavaFiles::new(env, &files)?) as Arc<dyn RemoteFiles>);
            (!files.is_null()).then(wrap).transpose()
        })
    }

    fn read_with_spark(
        &self,
        slot: u32,
        split: usize,
        start: u64,
        length: u64,
        reason: &str,
    ) -> Result<()> {
        self.call(|env| {
            let reason = env.new_string(reason)?;
            let (start, length) = (JValue::Long(start as i64), JValue::Long(length as i64));
            let arguments = [int(slot), int(split as u32), start, length, (&reason).into()];
            env.call_method(&self.object, "readWithSpark", "(IIJJLjava/lang/String;)V", &arguments)
                .map(drop)
        })
    }

    fn read_text(
        &self,
        slot: u32,
        split: &ferro_plan::FileSplit,
        bytes: usize,
    ) -> Result<Option<Vec<u8>>> {
        self.call(|env| {
            let uri = env.new_string(&split.path)?;
            let (start, length) =
                (JValue::Long(split.start as i64), JValue::Long(split.length as i64));
            let arguments = [int(slot), (&uri).into(), start, length, int(bytes as u32)];
            let text = env
                .call_method(&self.object, "readText", "(ILjava/lang/String;JJI)[B", &arguments)?
                .l()?;
            (!text.is_null()).then(|| env.convert_byte_array(JByteArray::from(text))).transpose()
        })
    }

    fn evaluate(&self, slot: u32, rows: &[u8]) -> Result<()> {
        if i32::try_from(rows.len()).is_err() {
            let size = rows.len();
            return Err(Error::Request(format!("a row of {size} bytes is too large for the JVM")));
        }
        self.call(|env| {
            let rows = env.byte_array_from_slice(rows)?;
            let arguments = [int(slot), (&rows).into()];
            env.call_method(&self.object, "evaluate", "(I[B)V", &arguments).map(drop)
        })
    }
}

fn int(value: u32) -> JValue<'static, 'static> {
    JValue::Int(value as i32)
}

fn resident_blocks(env: &JNIEnv, array: &JLongArray) -> jni::errors::Result<Piece> {
    let mut values = vec![0; env.get_array_length(array)? as usize];
    env.get_long_array_region(array, 0, &mut values)?;
    let run = |run: &[i64]| BlockRun { map: run[0], partitions: run[1] as usize..run[2] as usize };
    Ok(Piece::Resident {
        neighbour: values[0].try_into().ok(),
        shuffle: values[1] as i32,
        runs: values[2..].chunks(3).map(run).collect(),
    })
}

fn read_incoming(env: &mut JNIEnv, incoming: &JObject) -> jni::errors::Result<Vec<u8>> {
    let mut bytes = vec![0; env.call_method(incoming, "length", "()I", &[])?.i()? as usize];
    lend(env, &mut bytes, incoming, "readInto").map(|()| bytes)
}
