<instance format="XCSP3" type="COP">
  <variables>
    <array id="x" size="[3]"> 0..3 </array>
  </variables>
  <constraints>
    <extension> <list> x[0] x[1] </list> <supports> (1,2)(3,*) </supports> </extension>
    <regular>
      <list> x[] </list>
      <transitions> (a,1,b)(a,3,b)(b,2,c)(b,1,c)(c,1,d) </transitions>
      <start> a </start>
      <final> d </final>
    </regular>
  </constraints>
  <objectives> <minimize type="sum"> x[] </minimize> </objectives>
</instance>
