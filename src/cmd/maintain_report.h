#ifndef WALBERG_CMD_MAINTAIN_REPORT_H
#define WALBERG_CMD_MAINTAIN_REPORT_H

#include "maintain/charges.h"

/* Prints a line for each table, to standard output. */
void maintain_report_print(const Charges *charges, bool is_dry_run, bool as_json);

#endif
