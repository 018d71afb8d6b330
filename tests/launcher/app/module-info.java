// The launcher tests' module.
module app {}
