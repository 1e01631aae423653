#include "cmd/cli.h"
#include "query/engine/engine.h"

int main(int argc, char **argv)
{
    engine_serve_if_worker(argc, argv);
    return cli_main(argc, argv, store_open);
}
