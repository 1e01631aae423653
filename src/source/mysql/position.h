#include "source/mysql_position.h"
