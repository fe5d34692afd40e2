// Stands in for CLBlast. The drop-in's function of this name gives 0.
int CLBlastClearCache(void) { return 1; }
