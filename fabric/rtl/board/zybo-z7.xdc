# Pins of the Zybo Z7-10 and Z7-20 alone, from Digilent's master constraints.

set_property -dict {PACKAGE_PIN R17 IOSTANDARD LVCMOS33} [get_ports mclk_o]
set_property -dict {PACKAGE_PIN R19 IOSTANDARD LVCMOS33} [get_ports bclk_o]
set_property -dict {PACKAGE_PIN T19 IOSTANDARD LVCMOS33} [get_ports pblrc_o]
set_property -dict {PACKAGE_PIN R18 IOSTANDARD LVCMOS33} [get_ports pbdat_o]
set_property -dict {PACKAGE_PIN Y18 IOSTANDARD LVCMOS33} [get_ports reclrc_o]
set_property -dict {PACKAGE_PIN R16 IOSTANDARD LVCMOS33} [get_ports recdat_i]
set_property -dict {PACKAGE_PIN K18 IOSTANDARD LVCMOS33} [get_ports {buttons_i[0]}]
set_property -dict {PACKAGE_PIN K19 IOSTANDARD LVCMOS33} [get_ports {buttons_i[2]}]
