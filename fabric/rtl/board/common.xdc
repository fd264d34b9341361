# Pins that the Zybo, Z7-10 and Z7-20 share, from Digilent's master constraints.

set_property -dict {PACKAGE_PIN P18 IOSTANDARD LVCMOS33} [get_ports mute_no]
set_property -dict {PACKAGE_PIN N18 IOSTANDARD LVCMOS33 PULLTYPE PULLUP} [get_ports scl_io]
set_property -dict {PACKAGE_PIN N17 IOSTANDARD LVCMOS33 PULLTYPE PULLUP} [get_ports sda_io]

# The Pmod RF2 on JE. With no module plugged in, the pulls keep its interrupt and data quiet.
set_property -dict {PACKAGE_PIN V12 IOSTANDARD LVCMOS33} [get_ports radio_cs_no]
set_property -dict {PACKAGE_PIN W16 IOSTANDARD LVCMOS33} [get_ports radio_mosi_o]
set_property -dict {PACKAGE_PIN J15 IOSTANDARD LVCMOS33 PULLTYPE PULLDOWN} [get_ports radio_miso_i]
set_property -dict {PACKAGE_PIN H15 IOSTANDARD LVCMOS33} [get_ports radio_sck_o]
set_property -dict {PACKAGE_PIN V13 IOSTANDARD LVCMOS33 PULLTYPE PULLUP} [get_ports radio_int_ni]
set_property -dict {PACKAGE_PIN U17 IOSTANDARD LVCMOS33} [get_ports radio_reset_no]
set_property -dict {PACKAGE_PIN T17 IOSTANDARD LVCMOS33} [get_ports radio_wake_o]

# The microphones on JD's pins 1, 3, 7 and 9: one of each coupled pair, against crosstalk. They
# release their data line between words.
set_property -dict {PACKAGE_PIN T14 IOSTANDARD LVCMOS33} [get_ports array_ws_o]
set_property -dict {PACKAGE_PIN P14 IOSTANDARD LVCMOS33} [get_ports array_sck_o]
set_property -dict {PACKAGE_PIN U14 IOSTANDARD LVCMOS33} [get_ports {array_data_i[0]}]
set_property -dict {PACKAGE_PIN V17 IOSTANDARD LVCMOS33} [get_ports {array_data_i[1]}]
set_property PULLTYPE PULLDOWN [get_ports {array_data_i[*]}]

set_property -dict {PACKAGE_PIN P16 IOSTANDARD LVCMOS33} [get_ports {buttons_i[1]}]
set_property -dict {PACKAGE_PIN Y16 IOSTANDARD LVCMOS33} [get_ports {buttons_i[3]}]
set_property -dict {PACKAGE_PIN G15 IOSTANDARD LVCMOS33} [get_ports {switches_i[0]}]
set_property -dict {PACKAGE_PIN P15 IOSTANDARD LVCMOS33} [get_ports {switches_i[1]}]
set_property -dict {PACKAGE_PIN W13 IOSTANDARD LVCMOS33} [get_ports {switches_i[2]}]
set_property -dict {PACKAGE_PIN T16 IOSTANDARD LVCMOS33} [get_ports {switches_i[3]}]
set_property -dict {PACKAGE_PIN M14 IOSTANDARD LVCMOS33} [get_ports {leds_o[0]}]
set_property -dict {PACKAGE_PIN M15 IOSTANDARD LVCMOS33} [get_ports {leds_o[1]}]
set_property -dict {PACKAGE_PIN G14 IOSTANDARD LVCMOS33} [get_ports {leds_o[2]}]
set_property -dict {PACKAGE_PIN D18 IOSTANDARD LVCMOS33} [get_ports {leds_o[3]}]
