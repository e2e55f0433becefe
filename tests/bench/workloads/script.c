/* A real interpreter (Debian's duktape-dev) running a mixed script. */
#include <stdio.h>

#include "duktape.h"
#include "size.h"

static const char source[] = "function walk(n){return n<2?{v:n}:{l:walk(n-1),r:walk(n-2)}}"
                             "var t=0;for(var i=0;i<size;i++){var s=JSON.stringify(walk(17));"
                             "t+=Object.keys(JSON.parse(s)).length;"
                             "t+=s.replace(/\"[lr]\"/g,'k').split(',').reverse().length;"
                             "for(var j=0;j<300;j++){try{null.x}catch(e){t++}}} t";

int main(int argc, char **argv)
{
    duk_context *vm = duk_create_heap_default();
    duk_push_int(vm, (duk_int_t)WORK_SIZE(argc, argv));
    duk_put_global_string(vm, "size");
    duk_eval_string(vm, source);
    printf("%d\n", duk_get_int(vm, -1));
    duk_destroy_heap(vm);
}
