//! Puts fields at a given path of a spec or status: those that are moved, and those that are not in the message.

use std::collections::HashSet;

use heck::ToUpperCamelCase;
use krmgen_definition::ObjectId;
use prost_reflect::FieldDescriptor;

use super::{Field, Mapping, Object, Origin, Schema, Type, dotted};
use crate::diagnostic::{Diagnostic, Place};

/// A field that has been taken out of its object, with its proto path from the resource.
pub struct Move {
    field: Field,
    to: String,
    place: Place,
}

impl Schema {
    /// The fields of the object `inner`, as they would be in the object that holds it in `holder`.
    pub(crate) fn fields_through(&self, holder: &FieldDescriptor, inner: ObjectId) -> Vec<Field> {
        let mut fields = self.objects[inner].fields.clone();
        for field in &mut fields {
            if let Origin::Proto(mapping) = &mut field.origin {
                mapping.path.insert(0, holder.clone());
            }
        }
        fields
    }

    /// Takes out every field beneath `id` that is to be moved, shallowest destination first.
    pub(crate) fn take_moves(&mut self, id: ObjectId) -> Vec<Move> {
        let Some(at) = self.objects[id].at.clone() else { return Vec::new() };
        let mut moves = Vec::new();
        for mut field in std::mem::take(&mut self.objects[id].fields) {
            let inner = field.ty.object().map(|inner| (inner, self.take_moves(inner)));
            let emptied = inner
                .as_ref()
                .is_some_and(|(inner, taken)| !taken.is_empty() && self.objects[*inner].fields.is_empty());
            // Being there says something of an arm of a oneof, so it stays unless what it held takes its name.
            let is_succeeded = inner.iter().flat_map(|(_, taken)| taken).any(|moved| moved.to == field.name);
            if let Some((_, mut taken)) = inner {
                // What leaves an optional message cannot be required of everyone.
                for moved in taken.iter_mut().filter(|_| !field.required) {
                    moved.field.required = false;
                }
                field.required &= taken.is_empty();
                moves.append(&mut taken);
            }
            let Origin::Proto(mapping) = &mut field.origin else {
                self.objects[id].fields.push(field);
                continue;
            };
            match mapping.move_to.take() {
                Some((to, place)) => {
                    mapping.path = [&at[..], &mapping.path].concat();
                    moves.push(Move { field, to, place });
                }
                None if emptied
                    && matches!(field.ty, Type::Object(_))
                    && (is_succeeded || mapping.path[0].containing_oneof().is_none()) => {}
                None => self.objects[id].fields.push(field),
            }
        }
        moves.sort_by_key(|moved| moved.to.matches('.').count());
        moves
    }

    pub(crate) fn finish_move(&mut self, root: ObjectId, moved: Move) -> Result<(), Diagnostic> {
        let Move { mut field, to, place } = moved;
        let from = field.mapping().map(|mapping| mapping.path.clone()).unwrap_or_default();
        let remedy = "a field can move only within its list element or map value";
        let refuse =
            |why: &str| place.clone().says(format!("`{}` cannot move to `{to}`: {why}", dotted(&from)), remedy);
        let (holder, name) = self.holder(root, &to, Some(&from)).map_err(|why| refuse(&why))?;
        let rest = from.get(self.objects[holder].at.as_ref().map_or(0, Vec::len)..).unwrap_or_default();
        if rest.split_last().is_none_or(|(_, through)| through.iter().any(|step| step.is_list() || step.is_map())) {
            return Err(refuse("it would leave a list or a map"));
        }
        if let Origin::Proto(mapping) = &mut field.origin {
            mapping.path = rest.to_vec();
        }
        name.clone_into(&mut field.name);
        self.objects[holder].fields.push(field);
        Ok(())
    }

    /// Adds a field that is not in the message at `path`, which ends in its name.
    pub(crate) fn insert(&mut self, root: ObjectId, path: &str, mut field: Field) -> Result<(), String> {
        let (holder, name) = self.holder(root, path, None)?;
        if self.objects[holder].fields.iter().any(|other| other.name == name) {
            return Err(format!("there is a `{name}` there already"));
        }
        name.clone_into(&mut field.name);
        self.objects[holder].fields.push(field);
        Ok(())
    }

    /// The object that holds the last name of `path`, made if need be, and such that it can reach the proto path `to`.
    fn holder<'p>(
        &mut self,
        root: ObjectId,
        path: &'p str,
        to: Option<&[FieldDescriptor]>,
    ) -> Result<(ObjectId, &'p str), String> {
        let Some((name, rest)) = path.split_once('.') else { return Ok((root, path)) };
        let Some(index) = self.objects[root].fields.iter().position(|field| field.name == name) else {
            let group = self.add_group(root, name, Vec::new());
            self.objects[root].fields.push(Field::new(
                name,
                Origin::Proto(Mapping::default()),
                Type::Object(group),
                "",
            ));
            return self.holder(group, rest, to);
        };
        let field = self.objects[root].fields[index].clone();
        let mut inner = field.ty.object().ok_or_else(|| format!("`{name}` is not an object"))?;
        let steps = field.mapping().map(|mapping| mapping.path.clone()).unwrap_or_default();
        let at = [self.objects[root].at.as_deref().unwrap_or_default(), &steps].concat();
        if to.is_some_and(|to| !to.starts_with(&at)) {
            // A sideways move: the message's fields reach it from a group, which can then hold others too.
            let (Type::Object(_), [step]) = (&field.ty, steps.as_slice()) else {
                return Err(format!("`{name}` is a list"));
            };
            let fields = self.fields_through(step, inner);
            inner = self.add_group(root, name, fields);
            self.objects[root].fields[index].origin = Origin::Proto(Mapping::default());
        } else if self.objects[inner].at.is_none() {
            inner = self.add(Object { at: Some(at), ..self.objects[inner].clone() });
        }
        if let Some(id) = self.objects[root].fields[index].ty.object_mut() {
            *id = inner;
        }
        self.holder(inner, rest, to)
    }

    /// An object that only groups fields of the message of `within`.
    pub(crate) fn add_group(&mut self, within: ObjectId, name: &str, fields: Vec<Field>) -> ObjectId {
        let (message, at) = (self.objects[within].message.clone(), self.objects[within].at.clone());
        self.add(Object { name: name.to_upper_camel_case(), message, at, fields, ..Object::default() })
    }

    /// Drops the objects that nothing uses, numbers the rest in reading order, and makes their names unique.
    pub(crate) fn tidy(&mut self) {
        let mut order = Vec::new();
        let mut stack = vec![self.status, self.spec];
        let mut new_id = vec![None; self.objects.len()];
        while let Some(id) = stack.pop() {
            if new_id[id].is_none() {
                new_id[id] = Some(order.len());
                order.push(std::mem::take(&mut self.objects[id]));
                stack.extend(
                    order
                        .last()
                        .into_iter()
                        .flat_map(|object| object.fields.iter().rev())
                        .filter_map(|f| f.ty.object()),
                );
            }
        }
        let mut names = HashSet::from(["Self".to_owned()]);
        let ids = order.iter_mut().flat_map(|object| {
            let name = object.name.to_upper_camel_case();
            let name = if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("Object{name}") };
            object.name = crate::naming::claim(&mut names, &name);
            object.fields.iter_mut().filter_map(|field| field.ty.object_mut())
        });
        for id in ids.chain([&mut self.spec, &mut self.status]) {
            *id = new_id[*id].unwrap_or_default();
        }
        self.objects = order;
    }
}
