macros::leave_a_note!();
