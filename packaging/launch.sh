#!/bin/sh
# Claude Desktop has been seen to unpack a bundle without the execute bit.
program="${0%/*}/setwright"
[ -x "$program" ] || /bin/chmod +x "$program"
exec "$program" mcp --install
