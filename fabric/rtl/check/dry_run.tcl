# Runs the Vivado script and the constraints in plain Tcl, with stand-ins for Vivado's commands.
# It checks that both parse, that their files exist, and that each port has a pin of its own, a
# standard and a timing rule. It cannot tell whether Vivado accepts the commands' options.
#
#   tclsh dry_run.tcl BOARD OUTPUT_FOLDER < the top level's ports, as Yosys's portlist prints them

set ports {}
foreach line [split [read stdin] \n] {
  if {![regexp {^(?:input|output|inout) \[(\d+):0\] (\w+)$} $line -> top name]} continue
  if {[regexp {^(DDR|FIXED_IO)_} $name]} continue
  for {set bit 0} {$bit <= $top} {incr bit} {
    lappend ports [expr {$top == 0 ? $name : "$name\[$bit\]"}]
  }
}
if {$ports eq {}} { error "no ports on standard input" }

namespace eval xhub { proc get_xstores args {} }
foreach command {
  apply_bd_automation assign_bd_address connect_bd_intf_net connect_bd_net create_bd_cell
  create_bd_design create_bd_intf_port create_bd_port create_project current_fileset
  current_project get_bd_addr_segs get_bd_addr_spaces get_bd_cells get_bd_intf_pins
  get_bd_intf_ports get_bd_pins get_bd_ports get_board_parts get_clocks get_files get_pins get_runs
  launch_runs make_wrapper open_run report_timing_summary report_utilization save_bd_design
  set_param validate_bd_design wait_on_run write_hw_platform
} {
  proc $command args { return object }
}

# A run that finished and met its timing.
set folder [lindex $argv 1]/run
file mkdir $folder
close [open $folder/gaussip_top.bit w]
set answers [list PROGRESS 100% STATS.WNS 1 STATS.WHS 1 DIRECTORY $folder LOCAL_ROOT_DIR $folder]
proc get_property {name object} { dict get $::answers $name }

proc read_verilog {flag files} { file size [lindex $files 0] }
proc read_xdc files { uplevel #0 [list source [lindex $files 0]] }

proc get_ports patterns {
  set found {}
  foreach pattern $patterns {
    set matches [lsearch -all -inline $::ports [string map {[ \\[ ] \\]} $pattern]]
    if {$matches eq {}} { error "the top level has no port $pattern" }
    lappend found {*}$matches
  }
  return $found
}

set given {}
proc set_property {name value objects} {
  foreach {property setting} [expr {$name eq "-dict" ? $value : [list $name $value]}] {
    foreach object $objects { dict set ::given $object $property $setting }
  }
}
proc set_max_delay args {
  foreach object [concat {*}$args] { dict set ::given $object timing yes }
}
interp alias {} set_false_path {} set_max_delay

source [file dirname [info script]]/../vivado/build.tcl

set users {}
foreach port $ports {
  foreach property {PACKAGE_PIN IOSTANDARD timing} {
    if {![dict exists $given $port $property]} { error "port $port has no $property" }
  }
  set pin [dict get $given $port PACKAGE_PIN]
  if {[dict exists $users $pin]} { error "$port and [dict get $users $pin] share pin $pin" }
  dict set users $pin $port
}
puts "[lindex $argv 0]: [llength $ports] pins are constrained"
