#include "methods/level3.h"
