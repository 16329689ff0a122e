"""Works out, from names and bank lines alone, which filing rules to propose. Nothing here reads the store."""
