int CLBlastClearCache(void);

int call_clblast(void) { return CLBlastClearCache(); }
