# Builds gaussip.bit and gaussip.xsa with Vivado 2023.2 and Digilent's board files:
#
#   vivado -mode batch -source build.tcl -tclargs zybo|z7-10|z7-20 OUTPUT_FOLDER

# Each board's part, its name among Digilent's board files, and its own pins.
set boards {
  zybo  {xc7z010clg400-1 zybo       zybo.xdc}
  z7-10 {xc7z010clg400-1 zybo-z7-10 zybo-z7.xdc}
  z7-20 {xc7z020clg400-1 zybo-z7-20 zybo-z7.xdc}
}

if {[llength $argv] != 2 || ![dict exists $boards [lindex $argv 0]]} {
  error "give a board ([join [dict keys $boards] {, }]) and an output folder after -tclargs"
}
lassign [dict get $boards [lindex $argv 0]] part board_name pins
set output [file normalize [lindex $argv 1]]
set rtl [file dirname [file dirname [file normalize [info script]]]]

set_param board.repoPaths [get_property LOCAL_ROOT_DIR [xhub::get_xstores xilinx_board_store]]
set board [get_board_parts -quiet -latest_file_version digilentinc.com:$board_name:part0:*]
if {$board eq ""} {
  error "Vivado has no board files for $board_name; install them from Tools > Vivado Store"
}

create_project -force -part $part gaussip $output/project
set_property board_part $board [current_project]
source $rtl/vivado/processor.tcl

foreach list {core.f board.f} {
  set channel [open $rtl/$list]
  foreach source [read $channel] { read_verilog -sv [list $rtl/$source] }
  close $channel
}
foreach constraints [list common.xdc $pins timing.xdc] { read_xdc [list $rtl/board/$constraints] }
# The processor's clock exists only once the block design is linked in.
set_property USED_IN_SYNTHESIS false [get_files timing.xdc]
set_property top gaussip_top [current_fileset]

launch_runs impl_1 -to_step write_bitstream -jobs 4
wait_on_run impl_1
set run [get_runs impl_1]
if {[get_property PROGRESS $run] ne "100%"} {
  error "Vivado did not finish; see the logs in $output/project/gaussip.runs"
}

open_run impl_1
report_timing_summary -file $output/timing.txt
report_utilization -file $output/utilisation.txt
if {[get_property STATS.WNS $run] < 0 || [get_property STATS.WHS $run] < 0} {
  error "the design misses its timing; see $output/timing.txt"
}
file copy -force [get_property DIRECTORY $run]/gaussip_top.bit $output/gaussip.bit
write_hw_platform -fixed -force -file $output/gaussip.xsa
