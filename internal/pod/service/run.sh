#!/bin/sh
# Starts this session's services unless they are running, and waits until they are ready.

# run NAME DATA INIT START READY
run() {
	name=$1 log=$2.log server=
	export data="$2"
	ready() { sh -c "$1" >/dev/null 2>&1; }
	fail() {
		echo "$name $1"
		tail -n 5 "$log" 2>/dev/null
		exit 1
	}
	if ready "$5"; then return; fi
	if [ -n "$4" ]; then
		mkdir -p "${data%/*}"
		# The folder gets its name only once it is whole.
		if [ ! -d "$data" ]; then
			rm -rf "$data.new"
			data=$data.new sh -ec "$3" >"$log" 2>&1 || fail "can't be set up:"
			mv "$data.new" "$data"
		fi
		setsid sh -c "$4" >"$log" 2>&1 </dev/null &
		server=$!
	fi
	deadline=$(($(date +%s) + 60))
	until ready "$5"; do
		[ -z "$server" ] || kill -0 "$server" 2>/dev/null || fail "has stopped:"
		[ "$(date +%s)" -lt "$deadline" ] || fail "is not ready after a minute"
		sleep 0.05
	done
}

