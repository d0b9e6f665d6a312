//! Keys once their names are resolved.

/// What a place selects in one category.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slot {
    /// Every visible item.
    All,
    /// One item, hidden or not. Its number is unique in the whole schema.
    Item(usize),
    /// The visible members of an item group.
    Group(usize),
}

/// One slot for each category, in the schema's order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(pub Vec<Slot>);

impl Place {
    /// Whether this is the place of a single cell.
    pub fn is_full(&self) -> bool {
        self.0.iter().all(|slot| matches!(slot, Slot::Item(_)))
    }

    /// Every place made by swapping each slot for one of its `choices`.
    pub fn combinations(&self, choices: impl Fn(usize, Slot) -> Vec<Slot>) -> Vec<Place> {
        let mut places = vec![self.clone()];
        for (category, &slot) in self.0.iter().enumerate() {
            let mut next = Vec::new();
            for choice in choices(category, slot) {
                for place in &places {
                    let mut place = place.clone();
                    place.0[category] = choice;
                    next.push(place);
                }
            }
            places = next;
        }
        places
    }
}

/// A measure or formula at a place: the address of a stored cell, a total or a formula cell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Address {
    pub measure: String,
    pub place: Place,
}

impl Address {
    /// The same measure somewhere else.
    pub fn at(&self, place: Place) -> Self {
        let measure = self.measure.clone();
        Self { measure, place }
    }
}
