#include "fuzz/lake/json_seeds.h"

int main(int argc, char **argv)
{
    const Property seeds[] = {
        {"flags", "{'version':1,'options':{'slot':'s','tables':['a.*','b.c'],'copy':'never',"
                  "'namespace':'raw_{schema}','table-property':'k=v'}}"},
        {"file", "{'version':1,'options':{'exclude-tables':null,'table-options':{'a.b':"
                 "{'target':'x.y','key':['id'],'types':{'n':'decimal(9,2)'}}}}}"},
        {"reference", "{'version':1,'options':{'tables':'${env:T}'}}"},
    };

    CHECK(argc == 2);
    json_seeds_write(argv[1], (Properties){seeds, COUNT_OF(seeds)});
    return 0;
}
