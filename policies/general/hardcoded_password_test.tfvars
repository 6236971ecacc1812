given      = "Given-Pass-1"
overridden = "Given-Pass-2"
