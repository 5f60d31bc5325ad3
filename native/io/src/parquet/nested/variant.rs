//! Variants. A file's group is read as the struct that it is, and an expression makes a variant of that,
//! as `kernels/expr/variant/shredded.cuh` describes.

use ferro_column::{Batch, Column};
use ferro_device::{Result, Stream};
use ferro_expr::Evaluator;
use ferro_plan::{DataType, Expr, OnError, Op, Primitive, Scalar, VariantFile};

use super::tree::{Binder, Tree};
use crate::assembly::Container;
use crate::parquet::element::{Annotation, Physical, Repetition};
use crate::parquet::kernels::Fault;
use crate::parquet::schema::{Leaf, Node};
use crate::refusal::{Readable, unsupported};

/// As `kMostDepth` in `kernels/expr/variant/encoding.cuh`.
const MOST_DEPTH: usize = 32;

/// As `Kind` in that file.
#[derive(Clone, Copy, Default)]
enum Kind {
    #[default]
    Null,
    Boolean,
    Integer,
    Double,
    Decimal,
    Date,
    Timestamp,
    TimestampNtz,
    Float,
    Binary,
    String,
    Object,
    Array,
}

#[derive(Clone, Default)]
struct Level {
    kind: Kind,
    scale: u8,
    children: std::ops::Range<usize>,
    name: String,
}

impl<'a> Binder<'a> {
    pub(super) fn variant(&mut self, group: &'a Node, wanted: &VariantFile) -> Readable<Tree> {
        let fields = self.schema.children(group);
        let is_plain = fields.len() == 2
            && fields
                .iter()
                .all(|it| it.repetition == Repetition::Required && it.name != "typed_value");
        if !is_plain && !wanted.may_be_shredded {
            return unsupported(format!("its variant `{}` is shredded", group.name));
        }
        let mut shape = Shape { binder: self, levels: vec![Level::default()] };
        let stored = Box::new(shape.level(group, 0, 0)?);
        let bytes = |op, args| Expr { op, args, data_type: DataType::Binary };
        let (function, on_error) = (Primitive::VariantRebuild, OnError::Raise);
        let args = [Op::Column(0), Op::Literal(Scalar::Bytes(encode(&shape.levels)))];
        let rebuild = bytes(
            Op::Primitive { function, on_error, types: Vec::new() },
            args.map(|op| bytes(op, Vec::new())).into(),
        );
        Ok(Tree::Computed {
            stored,
            steps: [rebuild].into_iter().chain(wanted.parts.clone()).collect(),
        })
    }
}

/// Takes a column through expressions in turn. Any row that one of them fails or leaves is a fault, so
/// that the outcome is that of Spark's reader.
pub fn compute(
    stream: &Stream,
    mut column: Column,
    steps: &[Expr],
) -> Result<std::result::Result<Column, Fault>> {
    for step in steps {
        let evaluator = Evaluator::new(stream, std::slice::from_ref(step), &[DataType::Binary])?;
        let rows = Batch::new(column.rows(), vec![column]);
        match stream.attempt_within(stream.device().step_bytes(), || evaluator.evaluate(&rows))? {
            Ok(mut all) if all.failed_row.is_none() && all.odd.is_none() => {
                column = all.columns.remove(0);
            }
            Ok(_) => return Ok(Err(Fault::OddVariant)),
            Err(_) => return Ok(Err(Fault::TooLarge)),
        }
    }
    Ok(Ok(column))
}

struct Shape<'a, 'b> {
    binder: &'b mut Binder<'a>,
    levels: Vec<Level>,
}

impl<'a> Shape<'a, '_> {
    /// Describes a group as the level `at`.
    fn level(&mut self, group: &'a Node, at: usize, depth: usize) -> Readable<Tree> {
        let fields = self.binder.schema.children(group);
        let find = |name| fields.iter().copied().find(|field| field.name == name);
        let [value, typed, metadata] = ["value", "typed_value", "metadata"].map(find);
        let is_known = matches!(group.annotation, Annotation::None | Annotation::Variant)
            && [value, typed, metadata].iter().flatten().count() == fields.len().max(1)
            && metadata.is_some() == (depth == 0)
            && fields.iter().all(|field| field.repetition != Repetition::Repeated);
        if !is_known || depth > MOST_DEPTH {
            return unknown(group);
        }
        let missing = || Ok(Tree::Missing(DataType::Binary));
        let mut parts = vec![
            value.map_or_else(missing, |value| self.binary(value))?,
            typed.map_or_else(missing, |typed| self.typed(typed, at, depth))?,
        ];
        parts.extend(metadata.map(|metadata| self.binary(metadata)).transpose()?);
        self.binder.nest(group, Container::Struct, parts, None)
    }

    fn binary(&mut self, node: &Node) -> Readable<Tree> {
        match node.leaf.map(|leaf| (leaf, scalar(&self.binder.schema.leaves[leaf]))) {
            Some((leaf, Some((Kind::Binary, data_type)))) => self.binder.leaf(leaf, data_type),
            _ => unknown(node),
        }
    }

    fn typed(&mut self, node: &'a Node, at: usize, depth: usize) -> Readable<Tree> {
        let schema = self.binder.schema;
        if let Some(leaf) = node.leaf {
            let Some((kind, data_type)) = scalar(&schema.leaves[leaf]) else {
                return unknown(node);
            };
            self.levels[at].kind = kind;
            if let DataType::Decimal { scale, .. } = data_type {
                self.levels[at].scale = scale;
            }
            return self.binder.leaf(leaf, data_type);
        }
        let fields = schema.children(node);
        let repeats = |field: &&Node| field.repetition == Repetition::Repeated;
        let (kind, container, children, inner) = match (node.annotation, &fields[..]) {
            (Annotation::None, [_, ..]) if !fields.iter().any(repeats) => {
                (Kind::Object, Container::Struct, fields, None)
            }
            (Annotation::List, &[only]) if repeats(&only) => {
                (Kind::Array, Container::Array, vec![self.binder.element(node, only)?], Some(only))
            }
            _ => return unknown(node),
        };
        let mut names: Vec<_> = children.iter().map(|child| &child.name).collect();
        names.sort_unstable();
        if names.windows(2).any(|pair| pair[0] == pair[1]) {
            return unknown(node);
        }
        let first = self.levels.len();
        (self.levels[at].kind, self.levels[at].children) = (kind, first..first + children.len());
        let named = |child: &&Node| Level { name: child.name.clone(), ..Level::default() };
        self.levels.extend(children.iter().map(named));
        let parts = (first..).zip(children).map(|(at, child)| self.level(child, at, depth + 1));
        let parts = parts.collect::<Readable<_>>()?;
        self.binder.nest(node, container, parts, inner)
    }
}

fn unknown(node: &Node) -> Readable<Tree> {
    unsupported(format!("its field `{}` is no part of a variant that Ferro knows", node.name))
}

/// Its kind, and the type that the kernel wants it in.
fn scalar(leaf: &Leaf) -> Option<(Kind, DataType)> {
    use Annotation as As;
    Some(match (leaf.physical, leaf.annotation) {
        (_, As::Decimal { scale, .. }) => {
            (Kind::Decimal, DataType::Decimal { precision: 38, scale })
        }
        (Physical::Boolean, As::None) => (Kind::Boolean, DataType::Boolean),
        (Physical::Int32 | Physical::Int64, As::None | As::Signed) => {
            (Kind::Integer, DataType::Int64)
        }
        (Physical::Int32, As::Date) => (Kind::Date, DataType::Date),
        (Physical::Int64, As::Timestamp { in_utc: true, .. }) => {
            (Kind::Timestamp, DataType::Timestamp)
        }
        (Physical::Int64, As::Timestamp { .. }) => (Kind::TimestampNtz, DataType::TimestampNtz),
        (Physical::Float, As::None) => (Kind::Float, DataType::Float32),
        (Physical::Double, As::None) => (Kind::Double, DataType::Float64),
        (Physical::ByteArray, As::None) => (Kind::Binary, DataType::Binary),
        (Physical::ByteArray, As::Text) => (Kind::String, DataType::String),
        _ => return None,
    })
}

fn encode(levels: &[Level]) -> Vec<u8> {
    let (mut words, mut name_start) = (Vec::new(), levels.len() * size_of::<[i32; 6]>());
    for Level { kind, scale, children, name } in levels {
        let (kind, scale) = (*kind as usize, usize::from(*scale));
        words.extend([kind, scale, children.start, children.len(), name_start, name.len()]);
        name_start += name.len();
    }
    let words = words.into_iter().flat_map(|word| (word as i32).to_le_bytes());
    words.chain(levels.iter().flat_map(|level| level.name.bytes())).collect()
}
