name: closing a ledger
covers: [K7]
