//! The shape of a table: its categories, items, item groups and measures.

use std::collections::{BTreeMap, BTreeSet};

use crate::place::{Address, Place, Slot};
use crate::{Aggregation, Error, Key};

/// The names that a table knows. Start from `Schema::default()`.
///
/// Items and groups share one set of names, so a key need not spell out their categories.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    categories: Vec<Category>,
    /// Each item and group, with the index of its category.
    names: BTreeMap<String, (usize, Slot)>,
    groups: Vec<BTreeSet<Slot>>,
    hidden: BTreeSet<Slot>,
    measures: BTreeMap<String, Aggregation>,
}

#[derive(Clone, Debug)]
struct Category {
    name: String,
    items: BTreeSet<Slot>,
}

/// Building a schema.
impl Schema {
    /// Adds a category with its items.
    pub fn category(mut self, name: &str, items: &[&str]) -> Result<Self, Error> {
        if self.category_index(name).is_ok() {
            return Err(Error::Taken(name.to_owned()));
        }
        let mut slots = BTreeSet::new();
        for item in items {
            let slot = Slot::Item(self.names.len());
            self.claim(item, self.categories.len(), slot)?;
            slots.insert(slot);
        }
        self.categories.push(Category {
            name: name.to_owned(),
            items: slots,
        });
        Ok(self)
    }

    /// Adds a group that stands for some of a category's items.
    pub fn group(mut self, category: &str, name: &str, members: &[&str]) -> Result<Self, Error> {
        let mut slots = BTreeSet::new();
        for member in members {
            self.require_in(category, member)?;
            slots.insert(self.item(member)?);
        }
        let slot = Slot::Group(self.groups.len());
        self.claim(name, self.category_index(category)?, slot)?;
        self.groups.push(slots);
        Ok(self)
    }

    /// Adds a measure, which folds by Sum until an edit says otherwise.
    pub fn measure(mut self, name: &str) -> Result<Self, Error> {
        match self.measures.insert(name.to_owned(), Aggregation::Sum) {
            Some(_) => Err(Error::Taken(name.to_owned())),
            None => Ok(self),
        }
    }

    fn claim(&mut self, name: &str, category: usize, slot: Slot) -> Result<(), Error> {
        match self.names.insert(name.to_owned(), (category, slot)) {
            Some(_) => Err(Error::Taken(name.to_owned())),
            None => Ok(()),
        }
    }
}

/// Resolving names.
impl Schema {
    /// The address of a key, whatever its measure.
    pub(crate) fn address(&self, key: &Key) -> Result<Address, Error> {
        Ok(Address {
            measure: key.measure.clone(),
            place: self.place(&key.items)?,
        })
    }

    /// The address of a key whose measure is stored, not computed.
    ///
    /// implements: K7
    pub(crate) fn stored_address(&self, key: &Key) -> Result<Address, Error> {
        self.aggregation(&key.measure)?;
        self.address(key)
    }

    /// The address of one stored cell.
    ///
    /// implements: K7
    pub(crate) fn cell_address(&self, key: &Key) -> Result<Address, Error> {
        let address = self.stored_address(key)?;
        if !address.place.is_full() {
            return Err(Error::PartialKey);
        }
        Ok(address)
    }

    /// The place that these items and groups select.
    pub(crate) fn place(&self, names: &[String]) -> Result<Place, Error> {
        let mut slots = vec![Slot::All; self.categories.len()];
        for name in names {
            let (category, slot) = self.lookup(name)?;
            if slots[category] != Slot::All {
                let category = self.categories[category].name.clone();
                return Err(Error::RepeatedCategory(category));
            }
            slots[category] = slot;
        }
        Ok(Place(slots))
    }

    /// The slot of an item. A group will not do.
    pub(crate) fn item(&self, name: &str) -> Result<Slot, Error> {
        match self.lookup(name)? {
            (_, item @ Slot::Item(_)) => Ok(item),
            _ => Err(Error::unknown("item", name)),
        }
    }

    /// Refuses an item or group that is not part of `category`.
    pub(crate) fn require_in(&self, category: &str, name: &str) -> Result<(), Error> {
        if self.category_index(category)? != self.lookup(name)?.0 {
            return Err(Error::WrongCategory {
                name: name.to_owned(),
                category: category.to_owned(),
            });
        }
        Ok(())
    }

    fn lookup(&self, name: &str) -> Result<(usize, Slot), Error> {
        let found = self.names.get(name).copied();
        found.ok_or_else(|| Error::unknown("item", name))
    }

    fn category_index(&self, name: &str) -> Result<usize, Error> {
        let index = self.categories.iter().position(|known| known.name == name);
        index.ok_or_else(|| Error::unknown("category", name))
    }
}

/// The settings that edits change.
impl Schema {
    pub(crate) fn aggregation(&self, measure: &str) -> Result<Aggregation, Error> {
        let found = self.measures.get(measure).copied();
        found.ok_or_else(|| Error::unknown("measure", measure))
    }

    pub(crate) fn set_aggregation(&mut self, measure: &str, to: Aggregation) -> Result<(), Error> {
        self.aggregation(measure)?;
        self.measures.insert(measure.to_owned(), to);
        Ok(())
    }

    pub(crate) fn set_hidden(&mut self, item: Slot, hidden: bool) {
        if hidden {
            self.hidden.insert(item);
        } else {
            self.hidden.remove(&item);
        }
    }

    fn is_visible(&self, item: Slot) -> bool {
        !self.hidden.contains(&item)
    }
}

/// Which cells count where.
impl Schema {
    /// Whether the cell at the full place `cell` counts towards `place`.
    ///
    /// implements: K4, K5
    pub(crate) fn counts_towards(&self, cell: &Place, place: &Place) -> bool {
        cell.0
            .iter()
            .zip(&place.0)
            .all(|(&item, &slot)| match slot {
                Slot::All => self.is_visible(item),
                Slot::Item(_) => slot == item,
                Slot::Group(group) => self.groups[group].contains(&item) && self.is_visible(item),
            })
    }

    /// The places without item groups that `cell` counts towards, its own included.
    ///
    /// implements: K5
    pub(crate) fn rollups(&self, cell: &Place) -> Vec<Place> {
        cell.combinations(|_, item| {
            if self.is_visible(item) {
                vec![item, Slot::All]
            } else {
                vec![item]
            }
        })
    }

    /// Splits `place` into places without item groups that together hold the same cells.
    ///
    /// implements: K4
    pub(crate) fn parts(&self, place: &Place) -> Vec<Place> {
        place.combinations(|_, slot| match slot {
            Slot::Group(group) => self.visible(&self.groups[group]),
            _ => vec![slot],
        })
    }

    /// Every full place that counts towards `place`, whether or not a cell is stored there.
    pub(crate) fn leaves(&self, place: &Place) -> Vec<Place> {
        place.combinations(|category, slot| match slot {
            Slot::All => self.visible(&self.categories[category].items),
            Slot::Item(_) => vec![slot],
            Slot::Group(group) => self.visible(&self.groups[group]),
        })
    }

    fn visible(&self, items: &BTreeSet<Slot>) -> Vec<Slot> {
        let items = items.iter().copied();
        items.filter(|&item| self.is_visible(item)).collect()
    }
}
