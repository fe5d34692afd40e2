// The results of one instruction of the rings method.
#ifndef CLGEMM_METHODS_RINGS_INSTRUCTION_H
#define CLGEMM_METHODS_RINGS_INSTRUCTION_H

enum { BLOCK_ROWS = 16, BLOCK_COLS = 8 };

#endif
