//! Where in a file the parts of a nested column are, by Spark's rules.

use ferro_plan::{DataType, Expr, FileField, FileType, ParquetScan};

use crate::assembly::Container;
use crate::parquet::binding::Binding;
use crate::parquet::conversion::Rebase;
use crate::parquet::element::{Annotation, Repetition};
use crate::parquet::kernels::{Conversion, Scope};
use crate::parquet::schema::{Node, Schema};
use crate::refusal::{Readable, unsupported};

/// Each `chunk` is a position in the split's bindings.
pub enum Tree {
    /// A field that the file lacks.
    Missing(DataType),
    Leaf {
        chunk: usize,
        data_type: DataType,
    },
    Nested(Nested),
    /// What some expressions, each of the one before, make of the file's values.
    Computed {
        stored: Box<Tree>,
        steps: Vec<Expr>,
    },
}

pub struct Nested {
    pub container: Container,
    /// The fields; or the elements; or the keys and the values.
    pub parts: Vec<Tree>,
    /// Any leaf within, whose levels show where the values begin and which are null.
    pub witness: usize,
    /// The least definition level of a value that is not null.
    pub definition: u8,
    /// That of the parts, unless they are fields.
    pub inner: Option<Scope>,
}

impl Tree {
    fn witness(&self) -> Option<usize> {
        match self {
            Self::Missing(_) => None,
            Self::Leaf { chunk, .. } => Some(*chunk),
            Self::Nested(nested) => Some(nested.witness),
            Self::Computed { stored, .. } => stored.witness(),
        }
    }

    /// Each chunk, with the type of its values unless only its levels are wanted.
    pub(super) fn chunks(&self) -> Vec<(usize, Option<DataType>)> {
        match self {
            Self::Missing(_) => Vec::new(),
            Self::Leaf { chunk, data_type } => vec![(*chunk, Some(*data_type))],
            Self::Computed { stored, .. } => stored.chunks(),
            Self::Nested(Nested { parts, witness, .. }) => {
                let within: Vec<_> = parts.iter().flat_map(Self::chunks).collect();
                if within.is_empty() { vec![(*witness, None)] } else { within }
            }
        }
    }
}

pub struct Binder<'a> {
    pub scan: &'a ParquetScan,
    pub schema: &'a Schema,
    pub rebase: Rebase,
    /// The leaves of trees are added to these.
    pub bindings: &'a mut Vec<Option<Binding>>,
}

impl<'a> Binder<'a> {
    /// For a column, or a field of a struct.
    pub fn field(&mut self, node: &'a Node, wanted: &FileType) -> Readable<Tree> {
        if node.repetition == Repetition::Repeated {
            return unsupported(format!("its field `{}` repeats outside a list", node.name));
        }
        self.value(node, wanted)
    }

    fn value(&mut self, node: &'a Node, wanted: &FileType) -> Readable<Tree> {
        let mismatch = || unsupported(format!("its field `{}` has another structure", node.name));
        let repeated = match self.schema.children(node)[..] {
            [only] if only.repetition == Repetition::Repeated => Some(only),
            _ => None,
        };
        let (container, parts, inner) = match (wanted, node.leaf, node.annotation, repeated) {
            (&FileType::Leaf(data_type), Some(leaf), ..) => return self.leaf(leaf, data_type),
            (FileType::Variant(variant), None, ..) => return self.variant(node, variant),
            (FileType::Struct(fields), None, Annotation::None, _) => {
                let wanted = fields.iter().map(|field| (&*field.name, field.id));
                let found = self.schema.find_all(node, wanted, self.scan.case_sensitive)?;
                let parts =
                    fields.iter().zip(found).map(|(field, found)| self.member(found, field));
                (Container::Struct, parts.collect::<Readable<_>>()?, None)
            }
            (FileType::Array(element), None, Annotation::List, Some(repeated)) => {
                let element = self.value(self.element(node, repeated)?, &element.file_type)?;
                (Container::Array, vec![element], Some(repeated))
            }
            (FileType::Map(pair), None, Annotation::Map, Some(repeated)) => {
                let [key, value] = self.schema.children(repeated)[..] else {
                    return mismatch();
                };
                if key.repetition != Repetition::Required {
                    return unsupported(format!("the keys of its map `{}` may be null", node.name));
                }
                let keys = self.field(key, &pair[0].file_type)?;
                (Container::Map, vec![keys, self.field(value, &pair[1].file_type)?], Some(repeated))
            }
            _ => return mismatch(),
        };
        self.nest(node, container, parts, inner)
    }

    pub(super) fn leaf(&mut self, leaf: usize, data_type: DataType) -> Readable<Tree> {
        let binding = Binding::new(self.scan, self.schema, leaf, data_type, self.rebase)?;
        Ok(Tree::Leaf { chunk: self.add(binding)?, data_type })
    }

    /// `inner` is what repeats, in a list or a map.
    pub(super) fn nest(
        &mut self,
        node: &Node,
        container: Container,
        parts: Vec<Tree>,
        inner: Option<&Node>,
    ) -> Readable<Tree> {
        let witness = match parts.iter().find_map(Tree::witness) {
            Some(witness) => witness,
            None => self.any_leaf(node)?,
        };
        // The witness has levels at least as high, and `add` saw that those fit.
        let scope = |node: &Node| Scope {
            repetition: node.levels.repetition as u8,
            definition: node.levels.definition as u8,
        };
        let (definition, inner) = (scope(node).definition, inner.map(scope));
        Ok(Tree::Nested(Nested { container, parts, witness, definition, inner }))
    }

    fn member(&mut self, found: Option<&'a Node>, field: &FileField) -> Readable<Tree> {
        match found {
            Some(node) => self.field(node, &field.file_type),
            None => Ok(Tree::Missing(field.file_type.data_type())),
        }
    }

    /// A list's element is the one field of its repeated group or, in older files, what repeats.
    pub(super) fn element(&self, list: &Node, repeated: &'a Node) -> Readable<&'a Node> {
        let has_old_name = ["array", &format!("{}_tuple", list.name)].contains(&&*repeated.name);
        let is_plain = repeated.annotation == Annotation::None;
        match self.schema.children(repeated)[..] {
            _ if repeated.leaf.is_some() || (is_plain && has_old_name) => Ok(repeated),
            [only] if is_plain && only.repetition != Repetition::Repeated => Ok(only),
            // What Spark takes for the element then depends on the fields that a query wants.
            _ => unsupported(format!("its list `{}` has an ambiguous structure", list.name)),
        }
    }

    /// For a struct that has none of the wanted fields.
    fn any_leaf(&mut self, group: &Node) -> Readable<usize> {
        match self.schema.first_leaf(group).filter(|_| self.scan.structs_outlive_fields) {
            Some(leaf) => {
                let conversion = Conversion::unread(&self.schema.leaves[leaf]);
                self.add(Binding { leaf, conversion })
            }
            None => unsupported(format!("its struct `{}` has no wanted field", group.name)),
        }
    }

    fn add(&mut self, binding: Binding) -> Readable<usize> {
        let leaf = &self.schema.leaves[binding.leaf];
        if leaf.levels.definition > u8::MAX.into() {
            return unsupported(format!("its field `{}` is nested too deeply", leaf.name));
        }
        self.bindings.push(Some(binding));
        Ok(self.bindings.len() - 1)
    }
}
