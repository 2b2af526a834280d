<instance format="XCSP3" type="CSP">
  <variables>
    <array id="x" size="[3]"> 0..3 </array>
    <array id="y" size="[3]"> 0..2 </array>
  </variables>
  <constraints>
    <noOverlap> <origins> (x[0],y[0])(x[1],y[1])(x[2],y[2]) </origins> <lengths> (2,1)(1,2)(1,1) </lengths> </noOverlap>
    <cardinality> <list> y[] </list> <values> 0 1 </values> <occurs> 1 0..2 </occurs> </cardinality>
  </constraints>
</instance>
