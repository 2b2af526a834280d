<instance format="XCSP3" type="CSP">
  <variables>
    <array id="x" size="[3]"> 0..3 </array>
  </variables>
  <constraints>
    <allDifferent> x[] </allDifferent>
    <intension> lt(x[0],add(x[1],1)) </intension>
    <extension> <list> x[1] x[2] </list> <conflicts> (1,2)(3,0) </conflicts> </extension>
    <sum> <list> x[] </list> <condition> (le,5) </condition> </sum>
  </constraints>
</instance>
