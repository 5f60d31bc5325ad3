//! The schema in a file's footer.

use std::collections::{HashMap, HashSet};

use super::element::{Annotation, Element, Physical, Repetition};
use super::thrift::Value;
use crate::refusal::{Readable, damaged_unless, unsupported};

#[derive(Default)]
pub struct Schema {
    /// The primitive fields at any depth, in the order of a row group's chunks.
    pub leaves: Vec<Leaf>,
    /// The root, and then all fields, depth first.
    nodes: Vec<Node>,
    /// Fields, by the position of their group and their lower-case name.
    by_name: HashMap<(usize, String), Vec<usize>>,
    by_id: HashMap<(usize, i32), Vec<usize>>,
}

pub struct Node {
    pub name: String,
    pub annotation: Annotation,
    pub repetition: Repetition,
    pub levels: MaxLevels,
    /// `None` for a group.
    pub leaf: Option<usize>,
    position: usize,
    children: Vec<usize>,
}

pub struct Leaf {
    pub name: String,
    pub physical: Physical,
    pub annotation: Annotation,
    pub levels: MaxLevels,
    /// Whether it lies within a group.
    pub is_nested: bool,
}

/// How many of a field and the groups around it repeat, and how many are not required.
#[derive(Clone, Copy, Default)]
pub struct MaxLevels {
    pub repetition: usize,
    pub definition: usize,
}

impl Leaf {
    pub fn is_optional(&self) -> bool {
        self.levels.definition > 0
    }
}

impl Schema {
    /// Reads the fields, which are listed depth first, each group with its number of children.
    pub fn parse(list: Value) -> Readable<Self> {
        let mut schema = Self::default();
        // The groups that still lack children, each with how many.
        let mut open: Vec<(usize, usize)> = Vec::new();
        list.items(|item| {
            let element = Element::parse(item)?;
            let (position, parent) = (schema.nodes.len(), open.pop());
            damaged_unless(parent.is_some() || position == 0, "its schema has too many fields")?;
            open.extend(parent.map(|(group, left)| (group, left - 1)).filter(|it| it.1 > 0));
            if element.children > 0 && (element.physical.is_none() || position == 0) {
                open.push((position, element.children));
            }
            schema.add(element, parent.map(|(group, _)| group));
            Ok(())
        })?;
        damaged_unless(!schema.nodes.is_empty() && open.is_empty(), "its schema lacks fields")?;
        Ok(schema)
    }

    fn add(&mut self, element: Element, group: Option<usize>) {
        let Element { name, id, physical, annotation, repetition, .. } = element;
        let (position, mut levels, mut leaf) = (self.nodes.len(), MaxLevels::default(), None);
        if let Some(group) = group {
            self.nodes[group].children.push(position);
            self.by_name.entry((group, name.to_lowercase())).or_default().push(position);
            if let Some(id) = id {
                self.by_id.entry((group, id)).or_default().push(position);
            }
            levels = self.nodes[group].levels;
            levels.repetition += usize::from(repetition == Repetition::Repeated);
            levels.definition += usize::from(repetition != Repetition::Required);
            if let Some(physical) = physical {
                let (name, is_nested) = (name.clone(), group > 0);
                leaf = Some(self.leaves.len());
                self.leaves.push(Leaf { name, physical, annotation, levels, is_nested });
            }
        }
        let children = Vec::new();
        self.nodes.push(Node { name, annotation, repetition, levels, leaf, position, children });
    }

    pub fn root(&self) -> &Node {
        &self.nodes[0]
    }

    pub fn children(&self, group: &Node) -> Vec<&Node> {
        group.children.iter().map(|&position| &self.nodes[position]).collect()
    }

    pub fn first_leaf<'a>(&'a self, mut node: &'a Node) -> Option<usize> {
        while let Some(&first) = node.children.first() {
            node = &self.nodes[first];
        }
        node.leaf
    }

    pub fn has_ids(&self) -> bool {
        !self.by_id.is_empty()
    }

    /// For each name and id, a field of a group, or `None` if the file lacks it.
    pub fn find_all<'a>(
        &self,
        group: &Node,
        wanted: impl Iterator<Item = (&'a str, Option<i32>)>,
        case_sensitive: bool,
    ) -> Readable<Vec<Option<&Node>>> {
        let mut taken = HashSet::new();
        let find = |(name, id)| match self.find(group, name, id, case_sensitive)? {
            Some(node) if !taken.insert(node.position) => {
                unsupported(format!("its field `{}` matches twice", node.name))
            }
            found => Ok(found),
        };
        wanted.map(find).collect()
    }

    fn find(
        &self,
        group: &Node,
        name: &str,
        id: Option<i32>,
        case_sensitive: bool,
    ) -> Readable<Option<&Node>> {
        let Some(id) = id else { return self.find_by_name(group, name, case_sensitive) };
        match self.by_id.get(&(group.position, id)).map(Vec::as_slice) {
            None => Ok(None),
            // Spark goes on to find its chunks by its name.
            Some(&[only]) => self.find_by_name(group, &self.nodes[only].name, true),
            Some(_) => unsupported(format!("several of its columns have the id {id}")),
        }
    }

    fn find_by_name(
        &self,
        group: &Node,
        name: &str,
        case_sensitive: bool,
    ) -> Readable<Option<&Node>> {
        let namesakes = self.by_name.get(&(group.position, name.to_lowercase()));
        let namesakes = namesakes.into_iter().flatten().map(|&position| &self.nodes[position]);
        let mut matches = namesakes.filter(|field| !case_sensitive || field.name == name);
        match (matches.next(), matches.next()) {
            (only, None) => Ok(only),
            _ => unsupported(format!("several of its columns match `{name}`")),
        }
    }
}
