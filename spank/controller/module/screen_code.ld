/* Lays the code that the screen runs side by side, on fewer pages. With cold caches that saves
   nearly a tenth of its time. The patterns match mangled names, and a stale one costs only time. */
SECTIONS {
  .text.screen : {
    /* The way in. */
    *(.text.site_policy_check .text.*answer_shim* .text.*ControllerGate* .text.*LivePolicy7current*
      .text.*WatchedFiles* .text.*HostLua* .text._ZN*7spolicy8LuaTable* .text.*_from_message*
      .text.*message_field* .text.*as_it_is*)
    /* Reading the request, and walking the table. */
    *(.text.*6Screen* .text.*QuickJob* .text.*quick_request* .text.*is_short_list* .text.*add_gpus*
      .text.*only_api* .text.*tres_element* .text.*gres_element* .text.*read_resource*
      .text.*feature_names* .text.*equals_choice* .text.*matches_pattern* .text._ZNK7spolicy5Regex*
      .text.*ignores_case* .text.*equal_ignoring_case* .text.*is_there* .text._ZN7spolicy4join*)
    /* Computed facts, and the partition's defaults. */
    *(.text.*7Request* .text.*6Demand* .text.*ControllerSite* .text.*SlurmConf*_setting*
      .text.*count_in* .text.*minutes_in* .text.*number_below*)
    /* The standard library's part. */
    *(.text._Znwm .text._ZdlPv* .text._ZSt10__do_visit*Amount* .text._ZSteqIc*
      .text._ZNSt7__cxx1112basic_stringIc*EC[12]E* .text._ZNSt7__cxx1112basic_string*_M_construct*)
  }
}
INSERT BEFORE .text;
